// Entry points of libiomp5 and libomp that clang and flang never call. Each is another way into
// one that they do; exports/aliases.txt has those that need no code.
#include "abi/api/current.h"
#include "abi/kmpc/kmpc.h"
#include "base/heap.h"

EXPORT void __kmpc_barrier(CALL_SITE);
EXPORT int32_t __kmpc_cancellationpoint(CALL_SITE, int32_t kind);
EXPORT void __kmpc_copyprivate(CALL_SITE, size_t bytes, void *variables,
                               void (*copy)(void *to, void *from), int32_t ran_the_single);
EXPORT void __kmpc_push_num_threads(CALL_SITE, int32_t size);
EXPORT void __kmpc_push_num_threads_strict(CALL_SITE, int32_t size, int32_t severity,
                                           const char *message);

// Intel's classic compilers ask before each region, and run it serially if the answer is no.
EXPORT int32_t __kmpc_ok_to_fork(UNUSED const struct ident *ident) { return true; }

// A region uses up its num_threads clause by itself.
EXPORT void __kmpc_pop_num_threads(CALL_SITE) {}

// Returns the first size, and keeps the others for nested regions.
static int32_t split_sizes(uint32_t length, const int32_t *sizes) {
  if (length > 1) {
    int32_t *nested = heap_allocate_zeroed(length * sizeof *nested, _Alignof(int32_t));
    for (uint32_t i = 1; i < length; i++)
      nested[i - 1] = MAX(sizes[i], 1);
    thread_current()->clauses.nested_sizes = nested;
  }
  return length > 0 ? sizes[0] : 0;
}

EXPORT void __kmpc_push_num_threads_list(CALL_SITE, uint32_t length, const int32_t *sizes) {
  __kmpc_push_num_threads(ident, gtid, split_sizes(length, sizes));
}

EXPORT void __kmpc_push_num_threads_list_strict(CALL_SITE, uint32_t length, const int32_t *sizes,
                                                int32_t severity, const char *message) {
  __kmpc_push_num_threads_strict(ident, gtid, split_sizes(length, sizes), severity, message);
}

// Returns true on the primary thread.
EXPORT int32_t __kmpc_barrier_master_nowait(CALL_SITE) {
  __kmpc_barrier(ident, gtid);
  return current_member()->number == 0;
}

// The same, but the others wait until the primary calls __kmpc_end_barrier_master.
EXPORT int32_t __kmpc_barrier_master(CALL_SITE) {
  if (__kmpc_barrier_master_nowait(ident, gtid))
    return true;
  __kmpc_barrier(ident, gtid);
  return false;
}

static void copy_address(void *to, void *from) { *(void **)to = *(void **)from; }

// Every thread gets the address that the thread of the `single` passed. The others pass NULL.
EXPORT void *__kmpc_copyprivate_light(CALL_SITE, void *address) {
  __kmpc_copyprivate(ident, gtid, sizeof address, (void *)&address, copy_address, address != NULL);
  return address;
}

EXPORT int kmp_get_cancellation_status(int kind) { return __kmpc_cancellationpoint(NULL, 0, kind); }

EXPORT int __kmpc_pause_resource(omp_pause_resource_t kind) {
  return omp_pause_resource(kind, omp_initial_device);
}

#define LOCK_ENTRIES(kind)                                                                         \
  EXPORT void __kmpc_init_##kind(CALL_SITE, omp_##kind##_t *lock) { omp_init_##kind(lock); }       \
  EXPORT void __kmpc_init_##kind##_with_hint(CALL_SITE, omp_##kind##_t *lock, uintptr_t hint) {    \
    omp_init_##kind##_with_hint(lock, hint);                                                       \
  }                                                                                                \
  EXPORT void __kmpc_destroy_##kind(CALL_SITE, omp_##kind##_t *lock) { omp_destroy_##kind(lock); } \
  EXPORT void __kmpc_set_##kind(CALL_SITE, omp_##kind##_t *lock) { omp_set_##kind(lock); }         \
  EXPORT void __kmpc_unset_##kind(CALL_SITE, omp_##kind##_t *lock) { omp_unset_##kind(lock); }     \
  EXPORT int __kmpc_test_##kind(CALL_SITE, omp_##kind##_t *lock) { return omp_test_##kind(lock); }

LOCK_ENTRIES(lock)
LOCK_ENTRIES(nest_lock)

EXPORT void *__kmpc_calloc(UNUSED int32_t gtid, size_t count, size_t size,
                           omp_allocator_handle_t allocator) {
  return omp_calloc(count, size, allocator);
}

EXPORT void *__kmpc_realloc(UNUSED int32_t gtid, void *memory, size_t size,
                            omp_allocator_handle_t allocator,
                            omp_allocator_handle_t free_allocator) {
  return omp_realloc(memory, size, allocator, free_allocator);
}

EXPORT omp_allocator_handle_t __kmpc_get_default_allocator(UNUSED int32_t gtid) {
  return omp_get_default_allocator();
}

EXPORT void __kmpc_set_default_allocator(UNUSED int32_t gtid, omp_allocator_handle_t allocator) {
  omp_set_default_allocator(allocator);
}

// A team on the host has no dynamic memory of its own, so its address, size and space are all 0.
EXPORT void *ompx_get_dyn_cgroup_mem(void) { return NULL; }
