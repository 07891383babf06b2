// The members of a team that are asleep and would run tasks, and how a new task wakes one.
//
// Each group of members has a word with a bit for each, and the team has a summary with a bit for
// each group. A member sets its bit, then its group's if that is clear, and then looks for tasks
// one last time. Whoever has queued a task reads the summary afterwards. So one of them sees the
// other.
//
// Whoever clears a member's bit wakes it. A waker that finds a group empty clears the group's bit,
// and then wakes any member that has come in meanwhile. All of this is sequentially consistent, and
// test/models/sleepers.pml checks it.
#pragma once

#include "state/team.h"

// For the member's own thread, around a sleep. In a taskwait it does not take any task.
void sleepers_add(struct member *member, bool takes_any_task);
bool sleepers_include(const struct member *member);
void sleepers_remove(struct member *member);

// May be true when the last has just woken.
static inline bool sleepers_may_exist(const struct team *team) {
  return UNLIKELY(atomic_load_explicit(&team->sleeping_groups, memory_order_seq_cst));
}

// Both begin with the group of the member that has that number.
void sleepers_wake_one(struct team *team, int number);
void sleepers_wake_all(struct team *team, int number);
