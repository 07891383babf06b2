#pragma once

#include "state/team.h"

// The team's counter is the number of single constructs that have been claimed. It cannot be
// behind a thread's own count, so a thread that finds them equal is the first to arrive.
static inline bool single_claim(struct member *member) {
  if (member_team_size(member) == 1)
    return true;
  _Atomic uint32_t *claimed = &member->team->barrier_root.singles;
  uint32_t own = member->position.singles++;
  return (atomic_load_explicit(claimed, memory_order_relaxed) == own &&
          atomic_compare_exchange_strong_explicit(claimed, &own, own + 1, memory_order_relaxed,
                                                  memory_order_relaxed));
}
