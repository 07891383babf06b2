// Finding a task that a thread may start.
//
// A large team is divided into domains (task/domain.h). A quick search looks at the thread's own
// domain, and if it is its turn at a few other deques, so its cost does not grow with the team. A
// thief that finds a long deque takes several tasks, for its domain to share.
#pragma once

#include "state/team.h"

enum search_extent {
  SEARCH_QUICK,
  // It misses no task that stays where it is meanwhile, unless it loses a race.
  SEARCH_EVERYWHERE,
  // It also goes on after losing a race, as every search does in a small team.
  SEARCH_THOROUGH,
};

struct search {
  struct task *ancestor; // only its descendants may start; NULL for any task
  bool only_children;    // of the ancestor
  enum search_extent extent;
  // What happened.
  bool has_stolen;    // the task has come from another thread
  bool has_lost_race; // to another searcher, and has given up
};

struct task *search_for_task(struct thread *thread, struct search *search);

static inline struct task *search_thoroughly(struct thread *thread, struct task *ancestor) {
  return search_for_task(thread, &(struct search){ancestor, .extent = SEARCH_THOROUGH});
}

// The oldest task of a teammate's deque, or else of the thread's own. It may overlook one.
struct task *search_for_oldest(struct thread *thread, struct task *ancestor);

// A thorough search for a free agent between tasks, and whether it would find one in a member's
// deque.
struct task *search_as_guest(struct thread *thread);
bool search_would_find_pool_task(const struct team *team);
