// Reductions over a parallel region and over the league. Each returns whether the calling thread
// is to combine its list into the original variables.
//
// In the league's, each team writes its list to a slot and counts itself in; the last team of a
// group folds the group's slots, and the last group folds the groups. Nobody waits, and the order
// of the operations depends on the grid alone, so floating-point results repeat. The fence before
// the count pairs with the last team's fence after it.
#include "constructs/reduction.h"

ALWAYS_INLINE int32_t __kmpc_shuffle_int32(int32_t value, int16_t distance, int16_t width) {
  return (int32_t)gpu_shuffle_down(lanes_of_region(tomte_region_size), value, distance);
}

ALWAYS_INLINE int64_t __kmpc_shuffle_int64(int64_t value, int16_t distance, int16_t width) {
  lane_mask lanes = lanes_of_region(tomte_region_size);
  uint64_t high = gpu_shuffle_down(lanes, (uint64_t)value >> 32, distance);
  return (int64_t)(high << 32 | gpu_shuffle_down(lanes, (uint32_t)value, distance));
}

ALWAYS_INLINE int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(const struct ident *place,
                                                             uint64_t size, void *list,
                                                             shuffle_function shuffle,
                                                             gather_function gather) {
  bool is_surely_in_region = kernel_is_written_spmd() && !tomte_may_nest;
  uint32_t threads = team_size_at(is_surely_in_region ? LEVEL_REGION : thread_level());
  if (threads == 1)
    return true;
  reduce_threads(list, size, shuffle, gather, threads);
  return gpu_thread() == 0;
}

// Copies or combines, between a list and a slot.
typedef void (*slot_function)(void *slots, int32_t index, void *list);

// A folder is a thread that combines slots. Combining this many takes it about as long as a further
// round of counting would.
enum { SLOTS_PER_FOLDER = 32 };

extern SHARED bool tomte_team_is_last;

// Whether this team is the last of those expected. The last leaves the counter zero.
INLINE bool arrive_last(uint32_t *counter, uint32_t expected) {
  gpu_fence_device();
  if (relaxed_add(counter, 1, IN_DEVICE) != expected - 1)
    return false;
  relaxed_store(counter, 0, IN_DEVICE);
  gpu_fence_device();
  return true;
}

// The slots first, first + spacing, and so on, whose teams meet at one counter.
struct round {
  uint32_t *counter;
  uint32_t own_slot, first, count, spacing;
};

INLINE struct round round_in_group(struct launch_environment *launch, uint32_t group_size) {
  uint32_t group = gpu_block() / group_size;
  uint32_t first = group * group_size;
  return (struct round){&launch->teams_arrived[group], gpu_block(), first,
                        MIN(group_size, gpu_block_count() - first), 1};
}

INLINE struct round round_of_groups(struct launch_environment *launch, uint32_t group_size) {
  return (struct round){&launch->groups_arrived, gpu_block() - gpu_block() % group_size, 0,
                        (gpu_block_count() - 1) / group_size + 1, group_size};
}

ALWAYS_INLINE void *__kmpc_reduction_get_fixed_buffer(void) {
  return tomte_launch->reduction_slots;
}

ALWAYS_INLINE int32_t __kmpc_nvptx_teams_reduce_nowait_v2(
    const struct ident *place, void *slots, uint32_t slot_count, uint64_t size, void *list,
    shuffle_function shuffle, gather_function gather, slot_function store, slot_function add,
    slot_function load, slot_function combine) {
  enum kernel_mode mode = tomte_mode;
  // Only threads that have a list of their own can share the folding.
  bool all_fold = mode == KERNEL_MODE_SPMD;
  uint32_t folders = all_fold ? gpu_block_size() : 1;
  uint32_t thread = mode == KERNEL_MODE_GENERIC ? 0 : gpu_thread();
  uint32_t teams = gpu_block_count();
  uint32_t group_size = MAX(SLOTS_PER_FOLDER * folders, teams / REDUCTION_MAX_GROUPS + 1);
  uint32_t rounds = (teams > 1) + (teams > group_size);
  uint32_t lists = 1;
  if (all_fold)
    thread_set_level(LEVEL_REGION); // for the barriers in gather

#pragma nounroll
  for (uint32_t number = 0;; number++) {
    if (all_fold && lists > 1)
      reduce_threads(list, size, shuffle, gather, lists);
    // In a kernel turned SPMD all threads must take the same path through the team's code.
    if (number == rounds)
      return !all_fold || thread == 0;
    struct round round = number == 0 ? round_in_group(tomte_launch, group_size)
                                     : round_of_groups(tomte_launch, group_size);
    if (thread == 0) {
      store(slots, (int32_t)round.own_slot, list);
      tomte_team_is_last = arrive_last(round.counter, round.count);
    }
    if (mode != KERNEL_MODE_GENERIC)
      gpu_aligned_barrier();
    if (!tomte_team_is_last)
      return false;
    // Neighbouring slots share a cache line, which spares each folder most of its waits.
    uint32_t each = (round.count - 1) / folders + 1;
    lists = (round.count - 1) / each + 1;
    if (thread < lists) {
      uint32_t end = MIN((thread + 1) * each, round.count);
      load(slots, (int32_t)(round.first + thread * each * round.spacing), list);
#pragma nounroll
      for (uint32_t i = thread * each + 1; i < end; i++)
        combine(slots, (int32_t)(round.first + i * round.spacing), list);
    }
    if (mode != KERNEL_MODE_GENERIC)
      gpu_aligned_barrier();
  }
}

// Clang 23's form. It passes no size, and the list is no larger than the kernel's slots.
ALWAYS_INLINE int32_t __kmpc_gpu_xteam_reduce_nowait(const struct ident *place, void *list,
                                                     shuffle_function shuffle,
                                                     gather_function gather, slot_function store,
                                                     slot_function load, slot_function combine) {
  return __kmpc_nvptx_teams_reduce_nowait_v2(place, __kmpc_reduction_get_fixed_buffer(), 0,
                                             tomte_slot_size, list, shuffle, gather, store, NULL,
                                             load, combine);
}
