// The words that a team shares during a worksharing construct.
//
// All threads meet the same constructs in the same order, and the n-th uses word n of each ring.
// The words start as zero, and each thread works out the construct's parameters for itself, so
// nobody waits for a first thread to set up. Nobody counts the leavers either. A thread that enters
// construct n:
//
//   1. makes sure that every member has entered n - WORKSHARE_LEAD, and so is done with earlier
//      words, and has zeroed those of n;
//   2. zeroes word n + WORKSHARE_LEAD of its own ring, and of the team's if it is the primary;
//   3. publishes that it has entered n.
//
// A barrier or a fork tells it that all have entered n - 1. So it reads the others' counts only in
// a long run of `nowait` constructs. test/models/workshare.pml checks this.
#pragma once

#include "state/team.h"

// False if the region has been cancelled, so that the words may never become free.
bool workshare_enter(struct member *member);

static inline _Atomic uint64_t *ring_word(struct ring *ring, uint16_t construct) {
  return &ring->lines[construct % RING_LINES].words[construct / RING_LINES % RING_LINE_WORDS];
}

// The word of the construct that `member` has entered last.
static inline _Atomic uint64_t *workshare_word(const struct member *member, struct ring *ring) {
  return ring_word(ring, member->position.workshares);
}

static inline _Atomic uint64_t *workshare_word_of(const struct member *member, int other) {
  return workshare_word(member, &team_member(member->team, other)->claims);
}

// For the primary, before it forks a team that has grown.
void workshare_admit(struct team *team, int old_size);

void workshare_wake_all(struct team *team);
// After the join of a cancelled region.
void workshare_reset(struct team *team);
