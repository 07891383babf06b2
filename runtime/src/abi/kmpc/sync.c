// Barriers, single, masked, critical, reductions, cancellation and threadprivate.
#include "abi/kmpc/kmpc.h"
#include "abi/observed.h"
#include "memory/threadprivate.h"
#include "state/program_lock.h"
#include "team/barrier.h"
#include "team/cancel.h"
#include "team/reduce.h"
#include "team/single.h"
#include "tool/waits.h"
#include "tool/work.h"

static ompt_sync_region_t barrier_kind(const struct ident *ident) {
  return ident_has(ident, IDENT_EXPLICIT_BARRIER)   ? ompt_sync_region_barrier_explicit
         : ident_has(ident, IDENT_IMPLICIT_BARRIER) ? ompt_sync_region_barrier_implicit_workshare
                                                    : ompt_sync_region_barrier_implementation;
}

EXPORT void __kmpc_barrier(CALL_SITE) {
  if (OBSERVED)
    observed_barrier(barrier_kind(ident), ident_source(ident), ENTRY_ARGUMENTS);
  else
    barrier_wait(thread_current());
}

// clang also calls this on its way out of a cancelled region. That call must not count as an
// arrival, or it could let the others through a barrier that this thread has skipped.
EXPORT int32_t __kmpc_cancel_barrier(CALL_SITE) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(AT_IDENT, .barrier = barrier_kind(ident));
  if (!team_is_cancelled(thread->member->team))
    return barrier_wait(thread);
  OBSERVE(tool_cancel(ompt_cancel_parallel | ompt_cancel_detected));
  return true;
}

EXPORT void __kmpc_flush(const struct ident *ident) {
  atomic_thread_fence(memory_order_seq_cst);
  thread_current();
  ENTRY_HOOK(tool_flush(), AT_IDENT);
}

ALWAYS_INLINE bool begin_masked(const struct ident *ident, int32_t filter) {
  if (thread_current()->member->number != filter)
    return false;
  ENTRY_HOOK(tool_masked(ompt_scope_begin), AT_IDENT);
  return true;
}

EXPORT int32_t __kmpc_master(CALL_SITE) { return begin_masked(ident, 0); }
EXPORT int32_t __kmpc_masked(CALL_SITE, int32_t filter) { return begin_masked(ident, filter); }

EXPORT int32_t __kmpc_single(CALL_SITE) {
  return OBSERVED ? observed_single(ident_source(ident), ENTRY_ARGUMENTS)
                  : single_claim(thread_current()->member);
}

// These constructs keep no state, and their barriers are calls of their own.
EXPORT void __kmpc_end_master(CALL_SITE) { ENTRY_HOOK(tool_masked(ompt_scope_end), AT_IDENT); }
EXPORT void __kmpc_end_masked(CALL_SITE) { ENTRY_HOOK(tool_masked(ompt_scope_end), AT_IDENT); }
EXPORT void __kmpc_end_single(CALL_SITE) { ENTRY_HOOK(tool_work_end(), AT_IDENT); }

EXPORT void __kmpc_scope(CALL_SITE, UNUSED void *reserved) {
  ENTRY_HOOK(tool_work_event(ompt_work_scope, ompt_scope_begin, 1), AT_IDENT);
}

EXPORT void __kmpc_end_scope(CALL_SITE, UNUSED void *reserved) {
  ENTRY_HOOK(tool_work_event(ompt_work_scope, ompt_scope_end, 1), AT_IDENT);
}

EXPORT void __kmpc_copyprivate(CALL_SITE, UNUSED size_t bytes, void *variables,
                               void (*copy)(void *to, void *from), int32_t ran_the_single) {
  struct thread *thread = thread_current();
  struct team *team = thread->member->team;
  ENTRY_SCOPE(AT_IDENT);
  if (ran_the_single)
    team->copyprivate_data = variables;
  if (barrier_wait(thread))
    return;
  if (!ran_the_single)
    copy(variables, team->copyprivate_data);
  barrier_wait(thread);
}

// The name of a critical section is 32 zeroed bytes in the program, which hold the lock.
ALWAYS_INLINE void begin_critical(const struct ident *ident, struct mutex *name, uint32_t hint) {
  struct thread *thread = thread_self;
  if (OBSERVED || UNLIKELY(!thread))
    observed_lock(name, ompt_mutex_critical, hint, ident_source(ident), ENTRY_ARGUMENTS);
  else
    program_lock_set(thread, name);
}

EXPORT void __kmpc_critical(CALL_SITE, struct mutex *name) { begin_critical(ident, name, 0); }

EXPORT void __kmpc_critical_with_hint(CALL_SITE, struct mutex *name, uint32_t hint) {
  begin_critical(ident, name, hint);
}

EXPORT void __kmpc_end_critical(CALL_SITE, struct mutex *name) {
  if (OBSERVED)
    observed_unlock(name, ompt_mutex_critical, ident_source(ident), ENTRY_ARGUMENTS);
  else
    program_lock_unset(thread_self, name);
}

EXPORT int32_t __kmpc_reduce_nowait(CALL_SITE, UNUSED int32_t count, UNUSED size_t bytes,
                                    void *values, void (*combine)(void *into, void *from),
                                    struct mutex *lock) {
  ENTRY_SCOPE(AT_IDENT);
  return reduce_begin(thread_current(), &(struct reduction){values, combine, lock});
}

EXPORT void __kmpc_end_reduce_nowait(CALL_SITE, UNUSED struct mutex *lock) {
  ENTRY(reduce_end(thread_self), AT_IDENT);
}

EXPORT int32_t __kmpc_reduce(CALL_SITE, int32_t count, size_t bytes, void *values,
                             void (*combine)(void *into, void *from), struct mutex *lock) {
  ENTRY_SCOPE(AT_IDENT);
  int32_t action = __kmpc_reduce_nowait(ident, gtid, count, bytes, values, combine, lock);
  if (action == REDUCE_NOTHING)
    barrier_wait(thread_self);
  return action;
}

EXPORT void __kmpc_end_reduce(CALL_SITE, UNUSED struct mutex *lock) {
  ENTRY_SCOPE(AT_IDENT);
  reduce_end(thread_self);
  barrier_wait(thread_self);
}

static enum cancel_kind decode_cancel_kind(int32_t kind) {
  enum { PARALLEL = 1, TASKGROUP = 4 };
  return kind == PARALLEL    ? CANCEL_PARALLEL
         : kind == TASKGROUP ? CANCEL_TASKGROUP
                             : CANCEL_WORKSHARE;
}

static int cancel_flag(int32_t kind) {
  static const int flags[] = {0, ompt_cancel_parallel, ompt_cancel_loop, ompt_cancel_sections,
                              ompt_cancel_taskgroup};
  return flags[kind];
}

EXPORT int32_t __kmpc_cancel(CALL_SITE, int32_t kind) {
  bool cancels = cancel_request(thread_current(), decode_cancel_kind(kind));
  if (cancels)
    ENTRY_HOOK(tool_cancel(cancel_flag(kind) | ompt_cancel_activated), AT_IDENT);
  return cancels;
}

EXPORT int32_t __kmpc_cancellationpoint(CALL_SITE, int32_t kind) {
  bool cancels = cancel_check(thread_current(), decode_cancel_kind(kind));
  if (cancels)
    ENTRY_HOOK(tool_cancel(cancel_flag(kind) | ompt_cancel_detected), AT_IDENT);
  return cancels;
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
