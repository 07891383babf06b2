#include "construct/grid.h"

#include <limits.h>

enum {
  // How many times over a default grid may fill the device. More than once evens out the tail.
  WAVES = 16,
  // A loop that outgrows those gets a team for so many iterations of each thread: on an H200, a
  // triad of 100 Mi elements then takes 583 microseconds rather than 603.
  ITERATIONS_IN_LONG_LOOP = 2,
  // A longer chunk saves on starting teams, which matters only to a light kernel. But it lengthens
  // the tail and spreads the accesses: CloverLeaf takes 3% longer with three iterations than with
  // two.
  MOST_REGISTERS_OF_LIGHT_KERNEL = 40,
  WAVES_FOR_TWO_ITERATIONS = 32,
  WAVES_FOR_FOUR_ITERATIONS = 96,
  // Where a team takes whole iterations, starting one costs more than the tail does.
  WAVES_OF_WHOLE_TEAMS = 4,
  // A team's share in a reduction costs about as much as this many iterations of each thread.
  LEAST_ITERATIONS_IN_REDUCTION = 4,
  // For an array it is one iteration for so many bytes: a histogram of 64 doubles takes 0.3 ms on
  // an H100, and 2 ms with a full wave.
  BYTES_REDUCED_IN_AN_ITERATION = 2,
  // A second wave evens out the tail: on an H200, a dot product takes 145 microseconds, not 154.
  LEAST_ITERATIONS_IN_TWO_WAVES = 16,
  MOST_REDUCTION_BYTES = 64 * MIB,
  // For a kernel that sets no bound of its own.
  USUAL_BLOCK = 256,
};

static const struct device *device_of(const struct kernel *kernel) { return kernel->image->device; }

// The threads of a block that are not in the team's parallel regions.
static uint32_t main_warp(const struct kernel *kernel) {
  bool generic = kernel->traits.style == STYLE_GENERIC;
  return generic ? device_of(kernel)->properties.warp_size : 0;
}

static uint32_t largest_block(const struct kernel *kernel) {
  uint32_t compiled = kernel->traits.max_threads;
  return smaller(kernel->properties.max_threads,
                 compiled ? compiled + main_warp(kernel) : INT32_MAX);
}

static failure describe_thread_limit(const struct kernel *kernel) {
  uint32_t block = largest_block(kernel);
  const char *warp = main_warp(kernel) ? ", and its main thread takes a warp" : "";
  uint32_t compiled = kernel->traits.max_threads;
  if (compiled && block >= compiled)
    return fail("it was compiled for at most %u threads (a constant thread_limit sets that)%s",
                compiled, block == compiled ? warp : "");
  if (block < device_of(kernel)->properties.max_threads)
    return fail("at %u registers a thread, %u threads fit a multiprocessor%s",
                kernel->properties.registers, block, warp);
  return fail("the device allows %u threads%s", block, warp);
}

struct grid_limits grid_device_limits(const struct device *device) {
  const struct device_properties *properties = &device->properties;
  return (struct grid_limits){properties->max_threads, properties->max_teams,
                              properties->shared_bytes_per_team};
}

struct grid_limits grid_kernel_limits(const struct kernel *kernel) {
  const struct device *device = device_of(kernel);
  uint32_t block = largest_block(kernel);
  size_t shared = device->properties.shared_bytes_per_team;
  return (struct grid_limits){block > main_warp(kernel) ? block - main_warp(kernel) : 1,
                              device->properties.max_teams,
                              shared - smaller(shared, kernel->properties.static_shared_bytes)};
}

static uint32_t choose_threads(const struct kernel *kernel, const struct grid_request *request,
                               uint32_t limit, const char *location) {
  uint32_t asked = request->threads[0];
  if (asked > limit)
    tomte_link_warn(location,
                    "a team of %u threads was asked for, but this kernel can have only %u on "
                    "device %d: %s",
                    asked, limit, device_of(kernel)->number, describe_thread_limit(kernel));
  if (!asked && request->teams[0] != NO_TEAMS)
    asked = device_of(kernel)->default_team_threads;
  if (!asked && !kernel->traits.max_threads)
    asked = USUAL_BLOCK;
  return asked ? smaller(asked, limit) : limit;
}

uint64_t grid_resident_teams(struct kernel *kernel, const struct plugin_launch *launch) {
  _Atomic uint64_t *residency = &kernel->residency[launch->threads[0] != largest_block(kernel)];
  const struct device *device = device_of(kernel);
  uint64_t question = (uint64_t)launch->dynamic_shared_bytes << 16 | launch->threads[0];
  uint64_t known = atomic_load_explicit(residency, memory_order_relaxed);
  if (known >> 16 != question) {
    known = question << 16 |
            device->plugin->resident_teams(device->handle, kernel->handle, launch->threads[0],
                                           launch->dynamic_shared_bytes);
    atomic_store_explicit(residency, known, memory_order_relaxed);
  }
  return (known & UINT16_MAX) * device->properties.multiprocessors;
}

static uint64_t most_default_teams(const struct kernel *kernel) {
  uint64_t most = kernel->traits.max_teams ?: UINT32_MAX;
  return device_of(kernel)->default_teams > 0 ? smaller(most, device_of(kernel)->default_teams)
                                              : most;
}

// Few enough that combining their results costs less than the loop does.
static uint64_t teams_for_reduction(const struct kernel *kernel, uint64_t wave, uint64_t blocks) {
  uint64_t least = larger(LEAST_ITERATIONS_IN_REDUCTION,
                          kernel->traits.slot_bytes / BYTES_REDUCED_IN_AN_ITERATION);
  if (blocks >= 2 * wave * larger(least, LEAST_ITERATIONS_IN_TWO_WAVES))
    return 2 * wave;
  return smaller(larger(divide_up(blocks, least), device_of(kernel)->properties.multiprocessors),
                 wave);
}

static uint64_t default_teams(struct kernel *kernel, uint64_t trip_count,
                              const struct plugin_launch *launch) {
  const struct kernel_traits *traits = &kernel->traits;
  bool counts_threads = traits->style == STYLE_SPMD || traits->style == STYLE_NO_LOOP;
  uint64_t needed = counts_threads ? divide_up(trip_count, launch->threads[0]) : trip_count;
  if (traits->style == STYLE_NO_LOOP)
    return larger(needed, 1);
  uint64_t teams = grid_resident_teams(kernel, launch);
  if (traits->slot_bytes) {
    if (counts_threads && trip_count)
      teams = teams_for_reduction(kernel, teams, needed);
    teams = smaller(teams, MOST_REDUCTION_BYTES / traits->slot_bytes);
  } else if (trip_count && traits->style == STYLE_TURNED_SPMD) {
    teams *= WAVES_OF_WHOLE_TEAMS;
  } else if (trip_count) {
    teams = larger(teams * WAVES, counts_threads ? needed / ITERATIONS_IN_LONG_LOOP : 0);
  }
  teams = smaller(teams, most_default_teams(kernel));
  return larger(trip_count ? smaller(teams, needed) : teams, 1);
}

// A team that takes whole iterations meets at several barriers in each. Half the threads halve that
// cost, which pays if twice as many teams fit the device and there is plenty of work for them all.
static void halve_teams_if_it_pays(struct kernel *kernel, uint64_t trip_count,
                                   struct plugin_launch *launch) {
  if (kernel->traits.style != STYLE_TURNED_SPMD || !kernel->traits.takes_any_team_size ||
      launch->threads[0] % (2 * device_of(kernel)->properties.warp_size) != 0)
    return;
  uint64_t twice = 2 * grid_resident_teams(kernel, launch);
  struct plugin_launch halved = *launch;
  halved.threads[0] /= 2;
  if (trip_count >= WAVES_OF_WHOLE_TEAMS * twice && grid_resident_teams(kernel, &halved) >= twice)
    *launch = halved;
}

// A short loop would fill a few multiprocessors and leave the others idle. A kernel that cannot
// tell gets smaller teams, one for each.
static void spread_short_loop(const struct kernel *kernel, uint64_t trip_count,
                              struct plugin_launch *launch) {
  const struct kernel_traits *traits = &kernel->traits;
  const struct device_properties *properties = &device_of(kernel)->properties;
  if (!trip_count || !traits->takes_any_share || !traits->takes_any_team_size || traits->slot_bytes)
    return;
  uint64_t even_share = divide_up(trip_count, properties->multiprocessors);
  launch->threads[0] = smaller(launch->threads[0], round_up(even_share, properties->warp_size));
}

// The iterations of a team are neighbours, which share cache lines and the cost of starting the
// team. So earlier iterations also start first, which a program that spins on them relies on.
static uint64_t share_in_long_chunks(struct kernel *kernel, uint64_t trip_count,
                                     struct plugin_launch *launch) {
  uint64_t blocks = divide_up(trip_count, launch->threads[0]);
  uint64_t waves = blocks / grid_resident_teams(kernel, launch);
  uint32_t each = 1;
  if (kernel->properties.registers <= MOST_REGISTERS_OF_LIGHT_KERNEL &&
      waves >= WAVES_FOR_TWO_ITERATIONS)
    each = waves >= WAVES_FOR_FOUR_ITERATIONS ? 4 : 2;
  launch->extra_iterations = each - 1;
  return divide_up(blocks, each);
}

// Programs that come from CUDA ask for a team for each block of iterations, or for even more. If
// the kernel cannot tell how many teams it has, num_teams is taken only as an upper bound.
static uint64_t choose_teams(struct kernel *kernel, uint32_t asked, uint64_t trip_count,
                             struct plugin_launch *launch) {
  const struct kernel_traits *traits = &kernel->traits;
  if (!traits->takes_any_share || !trip_count)
    return asked ?: default_teams(kernel, trip_count, launch);
  if (traits->slot_bytes) {
    uint64_t teams = default_teams(kernel, trip_count, launch);
    return asked ? smaller(smaller(asked, teams), grid_resident_teams(kernel, launch)) : teams;
  }
  uint64_t most = asked ?: most_default_teams(kernel);
  uint64_t teams = share_in_long_chunks(kernel, trip_count, launch);
  if (teams <= most)
    return teams;
  launch->extra_iterations = 0;
  return most;
}

static failure choose_for_runtime(struct kernel *kernel, const struct grid_request *request,
                                  const char *location, struct plugin_launch *launch) {
  struct grid_limits limits = grid_kernel_limits(kernel);
  uint32_t threads = choose_threads(kernel, request, limits.threads, location);
  launch->threads[0] = smaller(threads + main_warp(kernel), largest_block(kernel));
  uint32_t most = limits.teams;
  uint32_t asked = request->teams[0];
  if (asked == NO_TEAMS)
    return NULL;
  if (asked > most)
    return fail("num_teams(%d) cannot be met: device %d allows 1 to %u teams", (int32_t)asked,
                device_of(kernel)->number, most);
  if (!asked && !request->threads[0] && !device_of(kernel)->default_team_threads &&
      !device_of(kernel)->default_teams)
    halve_teams_if_it_pays(kernel, request->trip_count, launch);
  if (!asked && !device_of(kernel)->default_teams)
    spread_short_loop(kernel, request->trip_count, launch);
  launch->teams[0] = smaller(choose_teams(kernel, asked, request->trip_count, launch), most);
  return NULL;
}

static failure take_as_given(const struct kernel *kernel, const struct grid_request *request,
                             struct plugin_launch *launch) {
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; axis++) {
    launch->teams[axis] = request->teams[axis] == NO_TEAMS ? 1 : larger(request->teams[axis], 1);
    launch->threads[axis] = larger(request->threads[axis], 1);
    threads = smaller(threads * launch->threads[axis], UINT32_MAX);
  }
  if (threads > largest_block(kernel))
    return fail("a team of exactly %lu threads was asked for, but this kernel can have only %u on "
                "device %d: %s",
                threads, largest_block(kernel), device_of(kernel)->number,
                describe_thread_limit(kernel));
  return NULL;
}

static failure check_shared_memory(const struct kernel *kernel, size_t shared) {
  const struct device *device = device_of(kernel);
  struct grid_limits limits = grid_kernel_limits(kernel);
  if (shared > limits.dynamic_shared_bytes)
    return fail("%zu bytes of dynamic shared memory were asked for, but this kernel can have only "
                "%zu: device %d has %zu for a team, and the kernel's own variables take %zu",
                shared, limits.dynamic_shared_bytes, device->number,
                device->properties.shared_bytes_per_team, kernel->properties.static_shared_bytes);
  return NULL;
}

failure grid_choose(struct kernel *kernel, const struct grid_request *request, const char *location,
                    struct plugin_launch *launch) {
  const struct device *device = device_of(kernel);
  size_t shared =
      larger(request->dynamic_shared_bytes, tomte_link_settings()->dynamic_shared_bytes);
  if (shared)
    TRY(check_shared_memory(kernel, shared));
  *launch = (struct plugin_launch){.kernel = kernel->handle,
                                   .teams = {1, 1, 1},
                                   .threads = {1, 1, 1},
                                   .dynamic_shared_bytes = shared,
                                   .device_number = device->number};
  if (device->plugin->runs_host_code) {
    // A teams construct in host code passes on its own clauses.
    bool one_team = request->teams[0] == NO_TEAMS || request->teams[0] == 1;
    launch->threads[0] = one_team ? smaller(request->threads[0], INT_MAX) : 0;
    launch->asked_teams = (int32_t)request->teams[0];
    launch->asked_threads = (int32_t)request->threads[0];
    return NULL;
  }
  if (kernel->front_end && kernel->front_end->choose_grid) {
    kernel->front_end->choose_grid(kernel, request, launch);
    return NULL;
  }
  return kernel->traits.style == STYLE_BARE ? take_as_given(kernel, request, launch)
                                            : choose_for_runtime(kernel, request, location, launch);
}
