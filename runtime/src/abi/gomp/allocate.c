// What gcc and gfortran call for `allocate` and `allocators`.
#include "abi/entry.h"
#include "memory/address_map.h"
#include "memory/allocation.h"
#include "state/task.h"

EXPORT void *GOMP_alloc(size_t alignment, size_t bytes, omp_allocator_handle_t allocator) {
  struct allocation_request request = {
      .allocator = allocator, .bytes = bytes, .alignment = alignment};
  struct thread *thread = thread_current();
  ENTRY_SCOPE();
  return allocation_create_or_fail(&thread->task->icvs, &request);
}

EXPORT void GOMP_free(void *memory, UNUSED omp_allocator_handle_t allocator) {
  ENTRY(allocation_free(memory));
}

// A Fortran scalar has no descriptor to say whether its memory is from GOMP_alloc or malloc.
static struct address_map fortran_scalars;

EXPORT void GOMP_add_alloc(void *memory) {
  address_map_put(&fortran_scalars, &memory, sizeof memory);
}

// Asked just before the memory is freed, so it also forgets.
EXPORT bool GOMP_is_alloc(void *memory) {
  return address_map_take(&fortran_scalars, &memory, sizeof memory);
}
