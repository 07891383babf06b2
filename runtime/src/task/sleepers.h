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

// For the member's own thread, around a sleep. `ancestor` is as in a search.
void sleepers_add(struct member *member, const struct task *ancestor);
bool sleepers_include(const struct member *member);
// False if a waker has done so.
bool sleepers_remove(struct member *member);

// May be true when the last has just woken.
static inline bool sleepers_may_exist(const struct team *team) {
  return UNLIKELY(atomic_load_explicit(&team->sleeping_groups, memory_order_seq_cst));
}

// Wakes members that may run the task, until it has woken one that takes any. It begins near the
// member `holder`, at whose deque they will look first. The task may have been taken and freed by
// now, or be NULL for an unknown one. Returns whether it has found one that takes any.
bool sleepers_wake_for(struct team *team, int holder, const struct task *task);
// The same for up to `count` members that take any.
void sleepers_wake_several(const struct member *waker, const struct task *task, uint32_t count);
