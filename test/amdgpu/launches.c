// Packets and arguments, for each compiler, code object version and wave size. The mock checks the
// hidden arguments against the metadata. This checks that the packet is the launch that was asked.
// RUN: %code-object-22 -mcpu=gfx90a -mcode-object-version=6 -o 22-v6.so
// RUN: %code-object-22 -mcpu=gfx90a -mcode-object-version=5 -o 22-v5.so
// RUN: %code-object-19 -mcpu=gfx90a -mcode-object-version=5 -o 19-v5.so
// RUN: %code-object-19 -mcpu=gfx90a -mcode-object-version=6 -o 19-v6.so
// RUN: %code-object-22 -mcpu=gfx1100 -o wave32.so
// RUN: %code-object-22 -mcpu=gfx803 -o gfx8.so
// RUN: %compile
// RUN: %run 64 4 22-v6.so 22-v5.so 19-v5.so 19-v6.so
// RUN: env HSA_MOCK_GPUS=gfx1100 %run 32 2 wave32.so
// RUN: env HSA_MOCK_GPUS=gfx803 %run 64 2 gfx8.so
#include "fixture.h"

static hsa_kernel_dispatch_packet_t seen;
static uint64_t seen_arguments[3];

static hsa_status_t record(const char *name, const hsa_kernel_dispatch_packet_t *packet) {
  seen = *packet;
  if (strcmp(name, "empty") != 0)
    memcpy(seen_arguments, packet->kernarg_address, sizeof seen_arguments);
  return HSA_STATUS_SUCCESS;
}

static void run(struct fixture *fixture, const struct plugin_launch *launch) {
  OK(plugin->launch(fixture->queue, launch));
  OK(finish(fixture));
}

static void check_grids(struct fixture *fixture) {
  void *arguments[] = {(void *)0x1111111111111111, NULL, (void *)-2};
  struct plugin_launch launch = {
      kernel_named(fixture, "hidden"), arguments, 3, {7, 1, 1}, {100, 1, 1}, 1000, 0};
  run(fixture, &launch);
  CHECK(memcmp(seen_arguments, (void *)arguments, sizeof arguments) == 0);
  CHECK_EQUAL(seen.setup, 1);
  CHECK_EQUAL(seen.workgroup_size_x, 100);
  CHECK_EQUAL(seen.grid_size_x, 700);
  CHECK_EQUAL(seen.group_segment_size, 1000);

  launch = (struct plugin_launch){launch.kernel, arguments, 3, {2, 3, 5}, {7, 11, 13}, 0, 0};
  run(fixture, &launch);
  CHECK_EQUAL(seen.setup, 3);
  CHECK(seen.workgroup_size_x == 7 && seen.workgroup_size_y == 11 && seen.workgroup_size_z == 13);
  CHECK(seen.grid_size_x == 14 && seen.grid_size_y == 33 && seen.grid_size_z == 65);

  launch = (struct plugin_launch){launch.kernel, arguments, 3, {4194303, 1, 1}, {1024, 1, 1}, 0, 0};
  run(fixture, &launch);
  CHECK_EQUAL(seen.grid_size_x, 0xfffffc00);
  launch.teams[0]++;
  FAILS(plugin->launch(fixture->queue, &launch), "4194304 teams of 1024 threads are outside");
  launch.teams[0] = 0;
  FAILS(plugin->launch(fixture->queue, &launch), "0 teams");

  launch = launch_of(kernel_named(fixture, "empty"), NULL);
  FAILS(plugin->launch(fixture->queue, &launch), "takes 0 arguments and was given 3");
  launch.argument_count = 0;
  run(fixture, &launch);
  CHECK_EQUAL(seen.grid_size_x, 1);
}

static void check_limits(struct fixture *fixture) {
  struct plugin_kernel *kernel;
  struct kernel_properties properties;
  FAILS(
      plugin->find_kernel(fixture->device, fixture->image, "packs_arguments", &kernel, &properties),
      "not eight bytes each");
  OK(plugin->find_kernel(fixture->device, fixture->image, "bounded", &kernel, &properties));
  CHECK_EQUAL(properties.max_threads, 384);
  CHECK_EQUAL(properties.static_shared_bytes, 20000);

  struct plugin_launch launch = launch_of(kernel, (void *[3]){0});
  launch.threads[0] = 385;
  FAILS(plugin->launch(fixture->queue, &launch),
        "385 x 1 x 1 threads is outside the kernel's limit of 384");
  launch.threads[0] = 384;
  launch.dynamic_shared_bytes = 45537;
  FAILS(plugin->launch(fixture->queue, &launch), "65537 bytes of shared memory");
  launch.dynamic_shared_bytes--;
  run(fixture, &launch);
  CHECK_EQUAL(seen.workgroup_size_x, 384);
  CHECK_EQUAL(seen.group_segment_size, 65536);
}

static void check_occupancy(struct fixture *fixture, uint32_t lanes, uint32_t teams_by_registers) {
  uint32_t four_waves = 4 * lanes;
  struct plugin_device *device = fixture->device;
  CHECK_EQUAL(plugin->resident_teams(device, kernel_named(fixture, "plain"), four_waves, 0), 8);
  CHECK_EQUAL(plugin->resident_teams(device, kernel_named(fixture, "bounded"), 1, 0), 3);
  CHECK_EQUAL(plugin->resident_teams(device, kernel_named(fixture, "bounded"), 1, 99999), 1);
  CHECK_EQUAL(plugin->resident_teams(device, kernel_named(fixture, "many_registers"), 256, 0),
              teams_by_registers);
}

static void check_global(struct fixture *fixture) {
  int *staged = allocate(fixture, MEMORY_PINNED, sizeof *staged);
  void *counter = plugin->find_global(fixture->device, fixture->image, "counter");
  OK(copy(fixture->queue, COPY_TO_HOST, staged, counter, sizeof *staged));
  OK(finish(fixture));
  CHECK_EQUAL(*staged, 41);
  plugin->release(fixture->device, MEMORY_PINNED, staged);
}

// 0 if the launch is refused.
static uint32_t private_bytes(const char *path, const char *name, size_t stack_bytes) {
  struct fixture fixture = set_up(path, (struct device_options){.stack_bytes = stack_bytes});
  seen.private_segment_size = 0;
  plugin_error error = launch_plain(fixture.queue, kernel_named(&fixture, name), NULL, 0);
  if (error)
    FAILS(error, "lower LIBOMPTARGET_STACK_SIZE");
  tear_down(&fixture);
  return seen.private_segment_size;
}

static void check_stacks(const char *path) {
  uint32_t frame = private_bytes(path, "calls_indirectly", 0) - 16384;
  CHECK(frame >= 64 && frame < 256);
  CHECK_EQUAL(private_bytes(path, "calls_indirectly", 100000), frame + 100000);
  CHECK_EQUAL(private_bytes(path, "calls_indirectly", 300000), 0);
  CHECK_EQUAL(private_bytes(path, "calls_indirectly", SIZE_MAX), 0);
  CHECK_EQUAL(private_bytes(path, "plain", 100000), 0);
}

// The arguments are the lanes of a wave, the teams that the registers allow, and code objects.
int main(int argc, char **argv) {
  uint32_t lanes = atoi(argv[1]);
  hsa_mock_set_kernel(record);
  for (int index = 3; index < argc; index++) {
    struct fixture fixture = set_up(argv[index], (struct device_options){0});
    check_grids(&fixture);
    check_limits(&fixture);
    check_occupancy(&fixture, lanes, atoi(argv[2]));
    check_global(&fixture);
    tear_down(&fixture);
    check_stacks(argv[index]);
  }
  check_nothing_is_left();
}
