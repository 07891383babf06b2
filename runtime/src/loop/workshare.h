// The words that a team shares during a worksharing construct: one for the team, and one for each
// member.
//
// All threads meet the same constructs in the same order, so each can tell by counting which words
// a construct has. The words start as zero, and each thread works out the construct's parameters
// for itself. So nobody waits for a first thread to set up, and nobody counts the leavers.
//
// The first RING_LEAD constructs after a barrier or a fork use rings, the n-th construct word n of
// each. A thread that enters construct n zeroes word n + RING_LEAD of its own ring, and of the
// team's if it is the primary. That word is not needed before the next barrier, and has not been in
// use since the last one. test/models/workshare.pml checks this.
//
// Through `nowait` a thread can be any number of constructs ahead of another, so further ones use
// blocks on the heap. The last construct of the rings, and of each block, is the runtime's own: in
// it the team agrees on the next block.
#pragma once

#include "state/team.h"

void workshare_enter(struct member *member);

static inline _Atomic uint64_t *ring_word(struct ring *ring, uint16_t construct) {
  return &ring->lines[construct % RING_LINES].words[construct / RING_LINES % RING_LINE_WORDS];
}

// The team's word, in the construct that `member` has entered last.
static inline _Atomic uint64_t *workshare_team_word(const struct member *member) {
  return UNLIKELY(member->block) ? &member->block[0].words[member->constructs_left]
                                 : ring_word(&member->team->progress, member->position.workshares);
}

// The word of the member with that number, likewise.
static inline _Atomic uint64_t *workshare_word_of(const struct member *member, int number) {
  return UNLIKELY(member->block)
             ? &member->block[1 + number].words[member->constructs_left]
             : ring_word(&team_member(member->team, number)->claims, member->position.workshares);
}

void workshare_release_block(struct member *member);

// Each member calls this at the end of a region.
static inline void workshare_leave_block(struct member *member) {
  if (UNLIKELY(member->block))
    workshare_release_block(member);
}

// Between regions, if the threads may have gone through different constructs.
void workshare_reset(struct team *team);

// Some programs let only a part of the team meet a `nowait` construct. OpenMP forbids that, but in
// libomp and libgomp it does not harm the next region. So before each fork the primary looks for
// constructs that it has missed, and each worker does so as it starts.
static inline void workshare_prepare_fork(struct team *team) {
  struct team_position *position = &team->primary->position;
  position->singles = atomic_load_explicit(&team->barrier_root.singles, memory_order_relaxed);
  if (UNLIKELY(atomic_load_explicit(ring_word(&team->progress, position->workshares + 1),
                                    memory_order_relaxed)))
    workshare_reset(team);
}

void workshare_catch_up(struct member *worker);

static inline void workshare_begin_region(struct member *worker) {
  if (UNLIKELY(worker->rings_ready_at != worker->position.workshares))
    workshare_catch_up(worker);
}

// Before the fork of a team that has grown.
void workshare_admit(struct team *team, int old_size);

void workshare_wake_all(struct team *team);
