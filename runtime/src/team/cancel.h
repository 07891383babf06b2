#pragma once

#include "state/team.h"

enum cancel_kind { CANCEL_PARALLEL, CANCEL_WORKSHARE, CANCEL_TASKGROUP };

// Whether the member's region, or a worksharing construct since its last barrier, is cancelled.
// Whoever makes that true wakes the whole team.
static inline bool cancel_is_under_way(const struct member *member) {
  return team_is_cancelled(member->team) ||
         atomic_load_explicit(&member->team->cancelled_workshare_phase, memory_order_seq_cst) ==
             member->position.phase;
}

// Both return whether the thread is to jump to the end of the construct.
bool cancel_request(struct thread *thread, enum cancel_kind kind);
bool cancel_check(struct thread *thread, enum cancel_kind kind);
