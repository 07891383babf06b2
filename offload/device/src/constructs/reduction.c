// Reductions over a parallel region and over the league. Each returns whether the calling thread
// is to combine its list into the original variables.
//
// In the league's, each team writes its list to a slot and counts itself in; the last team of a
// group folds the group's slots, and the last group folds the groups. Nobody waits, and the order
// of the operations depends on the grid alone, so floating-point results repeat. The fence before
// the count pairs with the last team's fence after it.
#include "constructs/reduction.h"

ALWAYS_INLINE int32_t __kmpc_shuffle_int32(int32_t value, int16_t distance, int16_t width) {
  return (int32_t)gpu_shuffle_down(region_lanes(), value, distance);
}

ALWAYS_INLINE int64_t __kmpc_shuffle_int64(int64_t value, int16_t distance, int16_t width) {
  uint64_t high = gpu_shuffle_down(region_lanes(), (uint64_t)value >> 32, distance);
  return (int64_t)(high << 32 | gpu_shuffle_down(region_lanes(), (uint32_t)value, distance));
}

ALWAYS_INLINE int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(const struct ident *place,
                                                             uint64_t size, void *list,
                                                             shuffle_function shuffle,
                                                             gather_function gather) {
  if (tomte_put_off_size != 0 && size == tomte_put_off_size)
    return true;
  bool is_surely_in_region = kernel_is_written_spmd() && !tomte_may_nest;
  if ((!is_surely_in_region && thread_level() != LEVEL_REGION) || tomte_region_size == 1)
    return true;
  reduce_threads(list, shuffle, gather, region_size());
  return gpu_thread() == 0;
}

// Copies or combines, between a list and a slot.
typedef void (*slot_function)(void *slots, int32_t index, void *list);

// So many slots cost a thread about as much as a further round of counting.
enum { SLOTS_PER_FOLDER = 32 };

extern SHARED bool tomte_team_is_last;

// Whether this team is the last of those expected. The last leaves the counter zero.
INLINE bool arrive_last(uint32_t *counter, uint32_t expected) {
  if (thread_is_main()) {
    gpu_fence_device();
    bool is_last = relaxed_add(counter, 1, IN_DEVICE) == expected - 1;
    if (is_last) {
      relaxed_store(counter, 0, IN_DEVICE);
      gpu_fence_device();
    }
    tomte_team_is_last = is_last;
  }
  if (!kernel_is_generic())
    gpu_aligned_barrier();
  return tomte_team_is_last;
}

struct league_reduction {
  void *slots, *list;
  shuffle_function shuffle;
  gather_function gather;
  slot_function load, combine;
};

// Only threads that have a list of their own can share the folding.
INLINE uint32_t folder_count(void) { return kernel_is_written_spmd() ? gpu_block_size() : 1; }

// Leaves the main thread's list with the sum of `count` slots, `spacing` apart.
INLINE void fold_slots(struct league_reduction reduction, uint32_t first, uint32_t count,
                       uint32_t spacing) {
  uint32_t folder = kernel_is_written_spmd() ? gpu_thread() : 0;
  if (folder < count && (kernel_is_written_spmd() || thread_is_main())) {
    reduction.load(reduction.slots, (int32_t)(first + folder * spacing), reduction.list);
    for (uint32_t i = folder + folder_count(); i < count; i += folder_count())
      reduction.combine(reduction.slots, (int32_t)(first + i * spacing), reduction.list);
  }
  if (kernel_is_written_spmd())
    reduce_threads(reduction.list, reduction.shuffle, reduction.gather, MIN(count, folder_count()));
  if (!kernel_is_generic())
    gpu_aligned_barrier();
}

ALWAYS_INLINE void *__kmpc_reduction_get_fixed_buffer(void) {
  return tomte_launch->reduction_slots;
}

ALWAYS_INLINE int32_t __kmpc_nvptx_teams_reduce_nowait_v2(
    const struct ident *place, void *slots, uint32_t slot_count, uint64_t size, void *list,
    shuffle_function shuffle, gather_function gather, slot_function store, slot_function add,
    slot_function load, slot_function combine) {
  struct league_reduction reduction = {slots, list, shuffle, gather, load, combine};
  if (kernel_is_written_spmd()) {
    thread_set_level(LEVEL_REGION); // for the barriers in gather
    if (tomte_put_off_size != 0)
      reduce_threads(list, shuffle, gather, gpu_block_size());
  }

  uint32_t teams = gpu_block_count();
  uint32_t group_size = MAX(SLOTS_PER_FOLDER * folder_count(), teams / REDUCTION_MAX_GROUPS + 1);
  uint32_t group = gpu_block() / group_size;
  uint32_t own_slot = gpu_block();
  uint32_t *counter = &tomte_launch->teams_arrived[group];
  uint32_t first = group * group_size;
  uint32_t count = MIN(group_size, teams - first);
  uint32_t spacing = 1;
#pragma nounroll
  for (bool is_whole = teams == 1; !is_whole;) {
    if (thread_is_main())
      store(slots, (int32_t)own_slot, list);
    if (!arrive_last(counter, count))
      return false;
    fold_slots(reduction, first, count, spacing);
    is_whole = spacing > 1 || teams <= group_size;
    own_slot = first;
    counter = &tomte_launch->groups_arrived;
    first = 0;
    count = (teams - 1) / group_size + 1;
    spacing = group_size;
  }
  // In a kernel turned SPMD all threads must take the same path through the team's code.
  return !kernel_is_written_spmd() || gpu_thread() == 0;
}
