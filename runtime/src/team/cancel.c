// A cancellation is recorded as the phase in which it was asked for. A cancelled worksharing
// construct ends in a barrier, so the record expires by itself.
#include "team/cancel.h"

#include "loop/loop.h"
#include "loop/workshare.h"
#include "settings/settings.h"
#include "task/execute.h"

static void cancel_in_phase(struct member *member, _Atomic uint64_t *cancelled_phase) {
  struct team *team = member->team;
  uint64_t phase = member->position.phase;
  if (atomic_exchange_explicit(cancelled_phase, phase, memory_order_seq_cst) == phase)
    return;
  // Wake those that wait for something that this thread will now never do.
  for (int number = 0; number < member_team_size(member); number++)
    parker_wake(&team_member(team, number)->thread->parker);
  workshare_wake_all(team);
}

static void cancel_taskgroup(const struct thread *thread) {
  struct taskgroup *group = thread->task->group;
  while (group && group->implicit && group->outer)
    group = group->outer;
  if (group)
    atomic_store_explicit(&group->cancelled, true, memory_order_relaxed);
}

bool cancel_request(struct thread *thread, enum cancel_kind kind) {
  if (!settings.cancellation)
    return false;
  struct member *member = thread->member;
  switch (kind) {
  case CANCEL_PARALLEL:
    cancel_in_phase(member, &member->team->cancelled_phase);
    break;
  case CANCEL_WORKSHARE:
    cancel_in_phase(member, &member->team->cancelled_workshare_phase);
    loop_end(member);
    break;
  case CANCEL_TASKGROUP:
    cancel_taskgroup(thread);
    break;
  }
  return true;
}

bool cancel_check(struct thread *thread, enum cancel_kind kind) {
  if (!settings.cancellation)
    return false;
  struct member *member = thread->member;
  switch (kind) {
  case CANCEL_PARALLEL:
    return team_is_cancelled(member->team);
  case CANCEL_WORKSHARE:
    if (atomic_load_explicit(&member->team->cancelled_workshare_phase, memory_order_relaxed) !=
        member->position.phase)
      return false;
    loop_end(member);
    return true;
  case CANCEL_TASKGROUP:
    return execute_is_cancelled(thread, thread->task);
  }
  return false;
}
