// What clang and flang call for `allocate` and `uses_allocators`.
#include "abi/entry.h"
#include "memory/allocation.h"
#include "memory/allocator.h"
#include "state/task.h"

EXPORT void *__kmpc_aligned_alloc(UNUSED int32_t gtid, size_t alignment, size_t bytes,
                                  omp_allocator_handle_t allocator) {
  struct allocation_request request = {
      .allocator = allocator, .bytes = bytes, .alignment = alignment};
  struct thread *thread = thread_current();
  ENTRY_SCOPE();
  return allocation_create_or_fail(&thread->task->icvs, &request);
}

EXPORT void *__kmpc_alloc(int32_t gtid, size_t bytes, omp_allocator_handle_t allocator) {
  return __kmpc_aligned_alloc(gtid, 0, bytes, allocator);
}

EXPORT void __kmpc_free(UNUSED int32_t gtid, void *memory,
                        UNUSED omp_allocator_handle_t allocator) {
  ENTRY(allocation_free(memory));
}

EXPORT omp_allocator_handle_t __kmpc_init_allocator(UNUSED int32_t gtid,
                                                    omp_memspace_handle_t space, int trait_count,
                                                    const omp_alloctrait_t *traits) {
  return allocator_create(space, trait_count, traits);
}

EXPORT void __kmpc_destroy_allocator(UNUSED int32_t gtid, omp_allocator_handle_t allocator) {
  allocator_destroy(allocator);
}
