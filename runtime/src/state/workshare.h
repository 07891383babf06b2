// The records of worksharing constructs. loop/ has the behaviour.
#pragma once

#include "wait/event.h"

// How many constructs between two barriers the rings serve.
enum { RING_LEAD = 12 };

// A word for each construct in flight; loop/workshare.h has the protocol. Constructs that follow
// one another use different lines.
enum { RING_LINES = 4, RING_LINE_WORDS = 8, RING_WORDS = RING_LINES * RING_LINE_WORDS };
struct ring {
  struct {
    OWN_LINE _Atomic uint64_t words[RING_LINE_WORDS];
  } lines[RING_LINES];
};
_Static_assert(RING_WORDS > 2 * RING_LEAD, "a word is zeroed only after its last use");
_Static_assert(RING_LEAD % RING_LINES == 0, "the word to zero is on the line in use");

// The words of the team, or of one member, for constructs beyond those.
enum { BLOCK_CONSTRUCTS = 32 };
struct block_row {
  OWN_LINE _Atomic uint64_t words[BLOCK_CONSTRUCTS];
};

enum loop_method {
  LOOP_STATIC,
  LOOP_SHARED_COUNTER,
  LOOP_SHARED_RANGE,
  LOOP_GUIDED,
  LOOP_STEALING,
  LOOP_FINISHED
};

struct span {
  uint64_t begin;
  uint64_t end;
};

// Where a thread of an ordered loop learns that its turn has come.
struct mailbox {
  _Atomic uint64_t *word;
  struct event *has_changed;
};

// A thread's view of the loop that it is in. Iterations are numbered from 0.
struct loop {
  enum loop_method method;
  bool ordered;
  bool whole_chunks;
  bool guided_rounds_up;
  bool has_range; // in `claims`
  bool has_last;  // false for a team's part of a distributed loop that is not the last part
  uint64_t trips;
  uint64_t chunk;
  uint64_t first_value; // of the loop variable, modulo 2^64
  uint64_t step;
  uint64_t chunk_step;
  uint64_t end_value;         // gcc's exclusive bound
  _Atomic uint64_t *progress; // the team's: chunks handed out, or see loop/stealing.c
  _Atomic uint64_t *claims;   // this thread's word, which others steal from, or the team's
  uint64_t first_range;

  uint64_t next; // where the next chunk starts; or its number, if the range did not have it
  uint64_t stride;
  uint64_t guided_chunks;   // guided: how many come before `next`
  uint64_t guided_fraction; // of what is left, in units of 2^-64

  enum { TURN_NONE, TURN_AWAITED, TURN_HELD } turn_state; // ordered: of the current chunk
  uint64_t turn_begin;
  uint64_t turn_end;
  uint64_t turn_regions_left;
  struct mailbox turn_from; // where the turn arrives, and where it is passed on to
  struct mailbox turn_to;

  uint64_t next_section; // sections: those that the thread has claimed and not run yet
  uint64_t end_section;
};

struct doacross_dimension {
  int64_t lower;
  int64_t step;
  uint64_t trips;
};

struct doacross {
  void *shared; // NULL in a team of one
  _Atomic uint64_t *posted;
  uint64_t row_length;
  struct span own;  // the latest run of iterations that this thread has posted
  struct span seen; // the latest that it has found posted by another
  struct doacross_dimension *dimensions;
  int64_t *sink; // room for an iteration that comes as separate arguments
  int dimension_count;
  bool has_marks;
};
