// Finding a task that a thread may start.
//
// A large team is divided into domains of neighbouring threads, which binding puts on one cache. A
// quick search looks at the thread's own domain and at a few other deques, so its cost does not
// grow with the team. A thief that finds a long deque takes several tasks, for its domain to share.
#pragma once

#include "state/team.h"

struct search {
  struct task *ancestor; // only its descendants may start; NULL for any task
  bool is_thorough;      // it misses no task that stays where it is meanwhile
  // What happened.
  bool has_stolen;
  bool has_lost_race; // to another searcher, so a quick search has given up
};

struct task *search_for_task(struct thread *thread, struct search *search);

static inline struct task *search_thoroughly(struct thread *thread, struct task *ancestor) {
  return search_for_task(thread, &(struct search){ancestor, .is_thorough = true});
}

// The same for a free agent between tasks, and whether it would find one in a member's deque.
struct task *search_as_guest(struct thread *thread);
bool search_would_find_pool_task(const struct team *team);
