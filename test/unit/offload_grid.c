// The grid that a GPU kernel gets, for a made-up GPU.
#include "check.h"
#include "construct/grid.h"

#include <string.h>

enum { MULTIPROCESSORS = 100, THREADS_EACH = 2048, WAVE = 16 * MULTIPROCESSORS };

static uint32_t resident_teams(struct plugin_device *device, struct plugin_kernel *kernel,
                               uint32_t threads, uint32_t shared) {
  (void)device, (void)kernel, (void)shared;
  return THREADS_EACH / threads;
}

static const struct plugin plugin = {.resident_teams = resident_teams};
static struct device gpu = {.plugin = &plugin,
                            .properties = {.shared_bytes_per_team = 1000,
                                           .multiprocessors = MULTIPROCESSORS,
                                           .warp_size = 32,
                                           .max_threads = 1024,
                                           .max_teams = 1 << 20}};
static struct image image = {.device = &gpu};
static struct kernel kernel = {.image = &image,
                               .properties = {384, 168, 200},
                               .traits = {.style = STYLE_SPMD, .max_threads = 512}};
static struct plugin_launch launch;

static failure choose(uint32_t teams, uint32_t threads, uint64_t trips, uint32_t shared) {
  return grid_choose(&kernel, &(struct grid_request){{teams}, {threads}, shared, trips}, NULL,
                     &launch);
}

static bool gives(uint32_t teams, uint32_t threads, uint64_t trips, uint32_t blocks,
                  uint32_t block) {
  return !choose(teams, threads, trips, 0) && launch.teams[0] == blocks &&
         launch.threads[0] == block;
}

static bool gives_chunks(uint32_t teams, uint32_t waves, uint32_t blocks, uint32_t iterations) {
  return gives(teams, 128, 128UL * WAVE * waves, blocks, 128) &&
         launch.extra_iterations == iterations - 1;
}

static void check_kernel_that_takes_any_share(void) {
  kernel.traits = (struct kernel_traits){.style = STYLE_SPMD, .takes_any_share = true};
  CHECK(gives_chunks(0, 256, 256 * WAVE, 1));
  kernel.properties.registers = 40;
  CHECK(gives_chunks(0, 31, 31 * WAVE, 1) && gives_chunks(0, 32, 16 * WAVE, 2));
  CHECK(gives_chunks(0, 94, 47 * WAVE, 2) && gives_chunks(0, 96, 24 * WAVE, 4));
  CHECK(gives_chunks(600 * WAVE, 32, 16 * WAVE, 2) && gives_chunks(7, 32, 7, 1));
  CHECK(gives(50000, 128, 0, 50000, 128));
  CHECK(gives(0, 256, 4000, 16, 256));
  kernel.traits.takes_any_team_size = true;
  CHECK(gives(0, 256, 4000, 63, 64) && gives(0, 256, 3200, 100, 32) && gives(0, 7, 700, 100, 7));
  CHECK(gives(0, 256, 25500, 100, 256) && gives(16, 256, 4000, 16, 256));
  kernel.traits.slot_bytes = 8;
  CHECK(gives(0, 256, 4000, 16, 256));
  CHECK(gives_chunks(64 * WAVE, 64, WAVE, 1) && gives_chunks(7, 64, 7, 1));
  kernel.properties.registers = 168;
  kernel.traits.takes_any_team_size = false;
}

int main(void) {
  CHECK(gives(7, 384, 0, 7, 384) && gives(7, 512, 0, 7, 384) && gives(NO_TEAMS, 5, 99, 1, 5));
  CHECK(gives(0, 128, 129, 2, 128) && gives(0, 128, 0, 16 * MULTIPROCESSORS, 128));
  CHECK(gives(0, 128, 30000 * 128UL, 16 * 16 * MULTIPROCESSORS, 128));
  CHECK(gives(0, 128, 80000 * 128UL, 40000, 128) && gives(0, 128, UINT64_MAX, 1 << 20, 128));
  CHECK(strstr(choose((1 << 20) + 1, 0, 0, 0), "num_teams(1048577) cannot be met"));
  CHECK(!choose(1, 1, 0, 800) && strstr(choose(1, 1, 0, 801), "only 800"));

  kernel.traits.slot_bytes = 8;
  CHECK(gives(0, 128, UINT64_MAX, 2 * WAVE, 128) && gives(0, 128, 31 * WAVE * 128UL, WAVE, 128));
  CHECK(gives(0, 128, WAVE * 128UL, WAVE / 4, 128) && gives(50000, 128, 1000, 50000, 128));
  kernel.traits.slot_bytes = 128;
  CHECK(gives(0, 128, 16 * WAVE * 128UL, WAVE / 4, 128));
  CHECK(gives(0, 128, WAVE * 128UL, MULTIPROCESSORS, 128));

  check_kernel_that_takes_any_share();

  kernel.traits = (struct kernel_traits){.style = STYLE_GENERIC, .max_threads = 128};
  CHECK(gives(0, 0, 50, 50, 160) && gives(1, 10, 0, 1, 42));
  CHECK_EQUAL(grid_kernel_limits(&kernel).threads, 128U);
  kernel.properties.max_threads = 128; // without the link step's room for the main warp
  CHECK(gives(0, 0, 50, 50, 128));
  CHECK_EQUAL(grid_kernel_limits(&kernel).threads, 96U);
  kernel.properties.max_threads = 384;

  kernel.traits.style = STYLE_TURNED_SPMD;
  CHECK(gives(0, 0, 50000, 4 * 16 * MULTIPROCESSORS, 128));
  kernel.traits.takes_any_team_size = true;
  CHECK(gives(0, 0, 50000, 4 * 32 * MULTIPROCESSORS, 64) && gives(0, 0, 5000, 5000, 128));
  CHECK(gives(0, 128, 50000, 4 * 16 * MULTIPROCESSORS, 128) && gives(9, 0, 50000, 9, 128));

  kernel.traits = (struct kernel_traits){.style = STYLE_NO_LOOP, .max_threads = 128};
  CHECK(gives(0, 0, 0, 1, 128) && gives(0, 0, 1, 1, 128) && gives(0, 0, 90000 * 128UL, 90000, 128));

  kernel.traits = (struct kernel_traits){.style = STYLE_BARE};
  CHECK(gives(2, 384, 0, 2, 384));
  CHECK(strstr(choose(2, 512, 0, 0), "exactly 512 threads was asked for, but this kernel can have "
                                     "only 384 on device 0: at 168 registers a thread"));
}
