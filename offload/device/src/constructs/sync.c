// barrier, single, masked, critical, flush and cancel.
#include "base/heap.h"
#include "base/spin_lock.h"
#include "team/barrier.h"

ALWAYS_INLINE void __kmpc_barrier(const struct ident *place, int32_t level) {
  // Without nesting, all threads of an SPMD kernel come here together even outside a region, and
  // the level need not be read.
  bool all_come_here = !tomte_may_nest && !kernel_is_generic();
  if (all_come_here || level == LEVEL_REGION)
    region_barrier();
}

ALWAYS_INLINE int32_t __kmpc_masked(const struct ident *place, int32_t level, int32_t filter) {
  return member_at(level) == (uint32_t)filter;
}

ALWAYS_INLINE int32_t __kmpc_master(const struct ident *place, int32_t level) {
  return member_at(level) == 0;
}

ALWAYS_INLINE int32_t __kmpc_single(const struct ident *place, int32_t level) {
  return member_at(level) == 0;
}

void __kmpc_end_masked(const struct ident *place, int32_t level) {}
void __kmpc_end_master(const struct ident *place, int32_t level) {}
void __kmpc_end_single(const struct ident *place, int32_t level) {}

typedef void **variable_list;
extern SHARED variable_list tomte_copyprivate_list;

// No thread can read another's stack, so variables there pass through the heap. The compiler does
// not say how large they are.
static NOINLINE void **stage_variables(void **variables, size_t count) {
  size_t size = __builtin_align_up(count * sizeof *variables, HEAP_ALIGNMENT);
  size_t list_size = size;
  for (size_t i = 0; i < count; i++)
    size += __builtin_align_up(gpu_stack_variable_bound(variables[i]), HEAP_ALIGNMENT);
  void **staged = (void **)tomte_heap_require_zeroed(size);
  char *space = (char *)staged + list_size;
  for (size_t i = 0; i < count; i++) {
    size_t bound = gpu_stack_variable_bound(variables[i]);
    staged[i] = bound ? space : variables[i];
    space += __builtin_align_up(bound, HEAP_ALIGNMENT);
  }
  return staged;
}

ALWAYS_INLINE void __kmpc_copyprivate(const struct ident *place, int32_t level, size_t list_size,
                                      void **variables, void (*assign)(void **to, void **from),
                                      int32_t is_source) {
  if (team_size_at(level) == 1)
    return;
  void **staged = NULL;
  if (is_source) {
    staged = stage_variables(variables, list_size / sizeof *variables);
    assign(staged, variables);
    tomte_copyprivate_list = staged;
  }
  region_barrier();
  if (!is_source)
    assign(variables, tomte_copyprivate_list);
  region_barrier();
  if (is_source)
    tomte_heap_free((void *)staged);
}

// Around a critical construct, clang lets the lanes of a warp through one at a time with these.
ALWAYS_INLINE uint64_t __kmpc_warp_active_thread_mask(void) { return gpu_active_lanes(); }
ALWAYS_INLINE void __kmpc_syncwarp(uint64_t lanes) { gpu_warp_sync(lanes); }

void __kmpc_critical(const struct ident *place, int32_t level, uint32_t *lock) {
  spin_lock_acquire(lock);
}

void __kmpc_critical_with_hint(const struct ident *place, int32_t level, uint32_t *lock,
                               uint32_t hint) {
  spin_lock_acquire(lock);
}

void __kmpc_end_critical(const struct ident *place, int32_t level, uint32_t *lock) {
  spin_lock_release(lock);
}

ALWAYS_INLINE void __kmpc_flush(const struct ident *place) { gpu_fence_device(); }

// cancel-var is false on a GPU, so nothing is ever cancelled.
int32_t __kmpc_cancel(const struct ident *place, int32_t level, int32_t kind) { return false; }

int32_t __kmpc_cancellationpoint(const struct ident *place, int32_t level, int32_t kind) {
  return false;
}

ALWAYS_INLINE int32_t __kmpc_cancel_barrier(const struct ident *place, int32_t level) {
  __kmpc_barrier(place, level);
  return false;
}

// Clang passes these clauses to __kmpc_parallel_* as well, or the host has applied them.
void __kmpc_push_proc_bind(const struct ident *place, int32_t level, int32_t binding) {}
void __kmpc_push_num_teams(const struct ident *place, int32_t level, int32_t teams, int32_t limit) {
}
void __kmpc_set_thread_limit(const struct ident *place, int32_t level, int32_t limit) {}
