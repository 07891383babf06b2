// Called by the code that tools/flang adds to give parallel regions the team's threads.
#include "fortran/platform.h"
#include "team/team.h"

ALWAYS_INLINE int32_t tomte_fortran_unless_on_stack(int32_t condition, void *argument) {
#ifdef __NVPTX__
  return condition && !__nvvm_isspacep_local(argument);
#else
  return condition &&
         !__builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)argument);
#endif
}

// The slot holds a variable's block on the heap, or NULL.
ALWAYS_INLINE void tomte_fortran_drop_block(void **slot) { tomte_heap_free(*slot); }

ALWAYS_INLINE void *tomte_fortran_renew_block(void **slot, size_t size) {
  tomte_fortran_drop_block(slot);
  return *slot = require_memory(size);
}

// These enclose a write by a kernel's own code, which only the main thread is to make. In a kernel
// turned SPMD the others run that code too, and must see the memory change at this very point.
ALWAYS_INLINE void tomte_fortran_end_team_write(void) {
  if (!kernel_is_generic())
    gpu_aligned_barrier();
}

ALWAYS_INLINE bool tomte_fortran_begin_team_write(void) {
  tomte_fortran_end_team_write();
  return thread_is_main();
}
