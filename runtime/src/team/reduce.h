// Reductions over a team or a league, in the two steps that clang and flang compile.
#pragma once

#include "state/team.h"

// The values are the ABI's.
enum reduce_action {
  REDUCE_NOTHING,    // another thread has taken this one's values
  REDUCE_COMBINE,    // combine into the shared variables, and call reduce_end
  REDUCE_ATOMICALLY, // combine into them with atomic operations
};

struct reduction {
  void *values;
  void (*combine)(void *into, void *from);
  struct mutex *lock;
  bool may_be_atomic;
};

enum reduce_action reduce_begin(struct thread *thread, const struct reduction *reduction);
void reduce_end(struct thread *thread);
