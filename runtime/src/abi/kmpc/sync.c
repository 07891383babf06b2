// Barriers, single, masked, critical, reductions, cancellation and threadprivate.
#include "abi/kmpc/kmpc.h"
#include "memory/threadprivate.h"
#include "team/barrier.h"
#include "team/cancel.h"
#include "team/reduce.h"
#include "team/single.h"

EXPORT void __kmpc_barrier(CALL_SITE) { barrier_wait(thread_current()); }

// clang also calls this on its way out of a cancelled region. That is no arrival: it would open the
// barrier for the others.
EXPORT int32_t __kmpc_cancel_barrier(CALL_SITE) {
  struct thread *thread = thread_current();
  return team_is_cancelled(thread->member->team) || barrier_wait(thread);
}

EXPORT void __kmpc_flush(UNUSED const struct ident *ident) {
  atomic_thread_fence(memory_order_seq_cst);
}

EXPORT int32_t __kmpc_master(CALL_SITE) { return thread_current()->member->number == 0; }

EXPORT int32_t __kmpc_masked(CALL_SITE, int32_t filter) {
  return thread_current()->member->number == filter;
}

EXPORT int32_t __kmpc_single(CALL_SITE) { return single_claim(thread_current()->member); }

// These constructs keep no state, and their barriers are calls of their own.
EXPORT void __kmpc_end_master(CALL_SITE) {}
EXPORT void __kmpc_end_masked(CALL_SITE) {}
EXPORT void __kmpc_end_single(CALL_SITE) {}
EXPORT void __kmpc_scope(CALL_SITE, UNUSED void *reserved) {}
EXPORT void __kmpc_end_scope(CALL_SITE, UNUSED void *reserved) {}

EXPORT void __kmpc_copyprivate(CALL_SITE, UNUSED size_t bytes, void *variables,
                               void (*copy)(void *to, void *from), int32_t ran_the_single) {
  struct thread *thread = thread_current();
  struct team *team = thread->member->team;
  if (ran_the_single)
    team->copyprivate_data = variables;
  if (barrier_wait(thread))
    return;
  if (!ran_the_single)
    copy(variables, team->copyprivate_data);
  barrier_wait(thread);
}

// The name of a critical section is 32 zeroed bytes in the program, which hold the lock.
EXPORT void __kmpc_critical(CALL_SITE, struct mutex *name) {
  thread_current();
  mutex_lock(name);
}

EXPORT void __kmpc_critical_with_hint(CALL_SITE, struct mutex *name, UNUSED uint32_t hint) {
  __kmpc_critical(ident, gtid, name);
}

EXPORT void __kmpc_end_critical(CALL_SITE, struct mutex *name) { mutex_unlock(name); }

EXPORT int32_t __kmpc_reduce_nowait(CALL_SITE, int32_t count, size_t bytes, void *values,
                                    void (*combine)(void *into, void *from), struct mutex *lock) {
  enum { HAS_ATOMIC_CODE = 0x10 };
  // An array section adds its length to the list, and would take an atomic for each element.
  bool has_sections = bytes > count * sizeof(void *);
  bool may_be_atomic = ident && (ident->flags & HAS_ATOMIC_CODE) && !has_sections;
  return reduce_begin(thread_current(), &(struct reduction){values, combine, lock, may_be_atomic});
}

EXPORT void __kmpc_end_reduce_nowait(CALL_SITE, UNUSED struct mutex *lock) {
  reduce_end(thread_self);
}

EXPORT int32_t __kmpc_reduce(CALL_SITE, int32_t count, size_t bytes, void *values,
                             void (*combine)(void *into, void *from), struct mutex *lock) {
  int32_t action = __kmpc_reduce_nowait(ident, gtid, count, bytes, values, combine, lock);
  if (action == REDUCE_NOTHING)
    barrier_wait(thread_self);
  return action;
}

EXPORT void __kmpc_end_reduce(CALL_SITE, UNUSED struct mutex *lock) {
  reduce_end(thread_self);
  barrier_wait(thread_self);
}

static enum cancel_kind decode_cancel_kind(int32_t kind) {
  enum { PARALLEL = 1, TASKGROUP = 4 };
  return kind == PARALLEL    ? CANCEL_PARALLEL
         : kind == TASKGROUP ? CANCEL_TASKGROUP
                             : CANCEL_WORKSHARE;
}

EXPORT int32_t __kmpc_cancel(CALL_SITE, int32_t kind) {
  return cancel_request(thread_current(), decode_cancel_kind(kind));
}

EXPORT int32_t __kmpc_cancellationpoint(CALL_SITE, int32_t kind) {
  return cancel_check(thread_current(), decode_cancel_kind(kind));
}

EXPORT void __kmpc_threadprivate_register(UNUSED const struct ident *ident, void *original,
                                          void *(*construct)(void *), UNUSED void *copy_construct,
                                          void (*destroy)(void *)) {
  threadprivate_register(original, (struct threadprivate_class){construct, destroy});
}

EXPORT void *__kmpc_threadprivate_cached(CALL_SITE, void *original, size_t bytes,
                                         _Atomic uintptr_t *cache) {
  return threadprivate_copy(thread_current(), original, bytes, cache);
}

EXPORT void *__kmpc_threadprivate(CALL_SITE, void *original, size_t bytes) {
  _Atomic uintptr_t cache = 0;
  return threadprivate_copy(thread_current(), original, bytes, &cache);
}
