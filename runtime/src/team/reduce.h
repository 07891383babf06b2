// Reductions over a team or a league, in the two steps that clang and flang compile.
#pragma once

#include "state/team.h"

// The values are the ABI's.
enum reduce_action {
  REDUCE_NOTHING, // another thread has taken this one's values
  REDUCE_COMBINE, // combine into the shared variables, and call reduce_end
};

struct reduction {
  void *values;
  void (*combine)(void *into, void *from);
  struct mutex *lock; // for the teams of a league
};

enum reduce_action reduce_begin(struct thread *thread, const struct reduction *reduction);
void reduce_end(struct thread *thread);
