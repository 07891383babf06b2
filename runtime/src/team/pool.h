// Where teams get their workers. A team takes idle ones from other teams before it makes a thread.
//
// The outermost team of each of the program's own threads keeps its workers for as long as that
// thread lives, so their threadprivate data lasts. KMP_HOT_TEAMS_MAX_LEVEL extends that to nested
// teams. Every other team lends the workers that it is not using, and team/reaper.h ends those that
// stay idle.
#pragma once

#include "state/team.h"

int pool_reserve_more(struct team *team, int size);

// Before a region. Returns how many of the `size` threads the team has, and warns once if that is
// fewer.
static inline int pool_reserve(struct team *team, int size) {
  assert(team->primary->thread == thread_self);
  return LIKELY(size <= atomic_load_explicit(&team->reserved, memory_order_relaxed))
             ? size
             : pool_reserve_more(team, size);
}

// For the primary, after the join.
static inline void pool_end_region(struct team *team) {
  if (atomic_load_explicit(&team->lends, memory_order_relaxed))
    atomic_store_explicit(&team->reserved, 1, memory_order_release);
}

// Lends the workers of all the idle teams of `leader`, which is the caller or has ended.
void pool_lend_all(struct thread *leader);

// Each ends workers that are lent, waits for them, and returns whether any others are or will be
// lent. The second spares those that have worked since its last call.
bool pool_end_idle(void);
bool pool_end_long_idle(void);

// In the child of a fork.
void pool_forget(void);
