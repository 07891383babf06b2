// The routines as Fortran calls them without bind(c): with an underscore, and arguments by
// reference. The `_8_` forms take 8-byte integers or logicals. Routines with no arguments, or only
// addresses, need no code: exports/aliases.txt gives them their second name.
#include "abi/entry.h"
#include "base/compiler.h"
#include "base/heap.h"

#include <limits.h>
#include <omp.h>

static int narrow(int64_t value) { return (int)MAX(MIN(value, INT_MAX), INT_MIN); }

#define BY_REFERENCE(name, type)                                                                   \
  EXPORT __typeof__(name(0)) name##_(const type *argument) { return name(*argument); }

#define BOTH_WIDTHS(name)                                                                          \
  BY_REFERENCE(name, int32_t)                                                                      \
  EXPORT __typeof__(name(0)) name##_8_(const int64_t *argument) { return name(narrow(*argument)); }

BOTH_WIDTHS(omp_set_num_threads)
BOTH_WIDTHS(omp_set_dynamic)
BOTH_WIDTHS(omp_set_nested)
BOTH_WIDTHS(omp_set_max_active_levels)
BOTH_WIDTHS(omp_get_ancestor_thread_num)
BOTH_WIDTHS(omp_get_team_size)
BOTH_WIDTHS(omp_ancestor_is_free_agent)
BOTH_WIDTHS(omp_set_num_teams)
BOTH_WIDTHS(omp_set_teams_thread_limit)
BOTH_WIDTHS(omp_get_place_num_procs)
BOTH_WIDTHS(omp_set_default_device)
BOTH_WIDTHS(omp_get_max_progress_width)
BOTH_WIDTHS(omp_display_env)
BY_REFERENCE(omp_pause_resource_all, int32_t)
BY_REFERENCE(omp_destroy_allocator, uintptr_t)
BY_REFERENCE(omp_set_default_allocator, uintptr_t)
BY_REFERENCE(omp_get_devices_all_memspace, uintptr_t)
BY_REFERENCE(omp_get_devices_all_allocator, uintptr_t)
BY_REFERENCE(omp_get_memspace_num_resources, uintptr_t)
BY_REFERENCE(omp_get_memspace_pagesize, uintptr_t)
BY_REFERENCE(kmp_set_stacksize, int32_t)
BY_REFERENCE(kmp_set_stacksize_s, size_t)
BY_REFERENCE(kmp_set_blocktime, int32_t)
BY_REFERENCE(kmp_set_library, int32_t)
BY_REFERENCE(kmp_set_disp_num_buffers, int32_t)
BY_REFERENCE(kmp_malloc, size_t)

EXPORT void omp_set_schedule_(const int32_t *kind, const int32_t *chunk) {
  omp_set_schedule(*kind, *chunk);
}
EXPORT void omp_set_schedule_8_(const int32_t *kind, const int64_t *chunk) {
  omp_set_schedule(*kind, narrow(*chunk));
}

EXPORT void omp_get_schedule_8_(omp_sched_t *kind, int64_t *chunk) {
  int narrow_chunk;
  omp_get_schedule(kind, &narrow_chunk);
  *chunk = narrow_chunk;
}

static int *new_ints(int count) { return heap_allocate(sizeof(int) * (count + 1), _Alignof(int)); }

static void widen_and_free(int64_t *wide, int *ints, int count) {
  for (int index = 0; index < count; index++)
    wide[index] = ints[index];
  free(ints);
}

EXPORT void omp_get_place_proc_ids_(const int32_t *place, int32_t *ids) {
  omp_get_place_proc_ids(*place, ids);
}

EXPORT void omp_get_place_proc_ids_8_(const int64_t *place, int64_t *ids) {
  int count = omp_get_place_num_procs(narrow(*place));
  int *ints = new_ints(count);
  omp_get_place_proc_ids(narrow(*place), ints);
  widen_and_free(ids, ints, count);
}

EXPORT void omp_get_partition_place_nums_8_(int64_t *places) {
  int count = omp_get_partition_num_places();
  int *ints = new_ints(count);
  omp_get_partition_place_nums(ints);
  widen_and_free(places, ints, count);
}

EXPORT void omp_init_lock_with_hint_(omp_lock_t *lock, const int32_t *hint) {
  thread_current();
  ENTRY_SCOPE();
  omp_init_lock_with_hint(lock, *hint);
}
EXPORT void omp_init_nest_lock_with_hint_(omp_nest_lock_t *lock, const int32_t *hint) {
  thread_current();
  ENTRY_SCOPE();
  omp_init_nest_lock_with_hint(lock, *hint);
}
EXPORT int omp_pause_resource_(const int32_t *kind, const int32_t *device) {
  return omp_pause_resource(*kind, *device);
}
EXPORT int omp_control_tool_(const int32_t *command, const int32_t *modifier) {
  thread_current();
  ENTRY_SCOPE();
  return omp_control_tool(*command, *modifier, NULL);
}
EXPORT int omp_control_tool_8_(const int32_t *command, const int64_t *modifier) {
  return omp_control_tool_(command, &(int32_t){narrow(*modifier)});
}

EXPORT uintptr_t omp_init_allocator_(const uintptr_t *space, const int32_t *count,
                                     const omp_alloctrait_t *traits) {
  return omp_init_allocator(*space, *count, traits);
}

EXPORT uintptr_t omp_init_allocator_8_(const uintptr_t *space, const int64_t *count,
                                       const omp_alloctrait_t *traits) {
  return omp_init_allocator(*space, narrow(*count), traits);
}

#define FOR_DEVICES(one, several)                                                                  \
  EXPORT uintptr_t one##_(const int32_t *device, const uintptr_t *space) {                         \
    return one(*device, *space);                                                                   \
  }                                                                                                \
  EXPORT uintptr_t several##_(const int32_t *count, const int32_t *devices,                        \
                              const uintptr_t *space) {                                            \
    return several(*count, devices, *space);                                                       \
  }

FOR_DEVICES(omp_get_device_memspace, omp_get_devices_memspace)
FOR_DEVICES(omp_get_device_allocator, omp_get_devices_allocator)

EXPORT uintptr_t omp_get_submemspace_(const uintptr_t *space, const int32_t *count,
                                      const int32_t *resources) {
  return omp_get_submemspace(*space, *count, resources);
}

#define FOR_MASK(name)                                                                             \
  EXPORT int name##_(const int32_t *cpu, kmp_affinity_mask_t *mask) { return name(*cpu, mask); }

FOR_MASK(kmp_set_affinity_mask_proc)
FOR_MASK(kmp_unset_affinity_mask_proc)
FOR_MASK(kmp_get_affinity_mask_proc)

EXPORT void *kmp_aligned_malloc_(const size_t *bytes, const size_t *alignment) {
  return kmp_aligned_malloc(*bytes, *alignment);
}
EXPORT void *kmp_calloc_(const size_t *count, const size_t *bytes) {
  return kmp_calloc(*count, *bytes);
}
EXPORT void *kmp_realloc_(void *const *memory, const size_t *bytes) {
  return kmp_realloc(*memory, *bytes);
}
EXPORT void kmp_free_(void *const *memory) { kmp_free(*memory); }
