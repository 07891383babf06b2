// Clang asks the runtime for the memory of each local variable that other threads may see. The
// optimiser moves nearly all of those back to the stack, or to static shared memory. These
// functions serve the rest, and every one at -O0.
#include "constructs/escaping.h"

#include "base/heap.h"
#include "team/record.h"

// Constructors and bare kernels call this with the team's state unset, so no value of that state
// may do harm.
static NOINLINE void *push_variable(size_t size, bool is_of_team) {
  if (!is_of_team || !thread_is_main())
    return tomte_heap_require(size);
  size_t start = __builtin_align_up((size_t)tomte_shared_stack_used, HEAP_ALIGNMENT);
  if (size >= SHARED_STACK_SIZE || start >= SHARED_STACK_SIZE - size)
    return tomte_heap_require(size);
  tomte_shared_stack_used = (uint32_t)(start + size);
  return (char *)tomte_shared_stack + start;
}

static NOINLINE void pop_variable(void *variable) {
  uintptr_t offset = (uintptr_t)variable - (uintptr_t)(char *)tomte_shared_stack;
  if (offset < SHARED_STACK_SIZE)
    tomte_shared_stack_used = (uint32_t)offset;
  else
    tomte_heap_free(variable);
}

ALWAYS_INLINE void *__kmpc_alloc_shared(size_t size) {
  bool is_of_team = thread_level() == LEVEL_TEAM;
  if (is_of_team && kernel_is_written_spmd() && gpu_block_size() > 1)
    records(); // for loop_note_last
  return push_variable(size, is_of_team);
}

ALWAYS_INLINE void __kmpc_free_shared(void *variable, size_t size) { pop_variable(variable); }

extern SHARED char tomte_dynamic_shared[] __attribute__((aligned(HEAP_ALIGNMENT)));

ALWAYS_INLINE void *llvm_omp_target_dynamic_shared_alloc(void) {
  return (char *)tomte_dynamic_shared;
}

ALWAYS_INLINE void *llvm_omp_get_dynamic_shared(void) { return (char *)tomte_dynamic_shared; }
