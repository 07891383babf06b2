// Worker threads: starting them, and sending them into a region, to another team or to their end.
#pragma once

#include "state/team.h"

// Members that have a thread, including the primary.
static inline int worker_thread_count(const struct team *team) {
  return atomic_load_explicit(&team->thread_count, memory_order_seq_cst);
}

// To add a worker, the primary calls these two, and then worker_start or worker_send. The first
// waits until the last thread of the team's next member has left it.
void worker_await_vacancy(const struct team *team);
struct member *worker_add_member(struct team *team, struct thread *thread);

// Makes a system thread for the member. Returns 0 or an errno value.
int worker_start(struct member *member);
// For an idle worker that the caller has taken out of its team. It ends if `to` is NULL.
void worker_send(struct member *from, struct member *to);

// Sends the member's children in the tree into the region.
void worker_release_children(const struct member *member, const struct region *region);

// Binds the thread, and starts its implicit task.
void worker_enter_region(struct member *member);

// How many of the team's workers are spinning between regions.
int worker_count_awake(const struct team *team);
