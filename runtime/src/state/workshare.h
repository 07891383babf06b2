// The records of worksharing constructs. loop/ has the behaviour.
#pragma once

#include "wait/event.h"

// How many constructs a thread can be ahead of the slowest, through `nowait`.
enum { WORKSHARE_SLOTS = 8 };

// What a team shares during one construct; loop/workshare.h has the protocol.
struct workshare {
  OWN_LINE _Atomic uint64_t progress; // iterations handed out, or whether any are left to steal
  _Atomic uint8_t leavers;            // at the root of the tree
  _Atomic uint16_t lap;
  atomic_bool memory_claimed;
  void *_Atomic memory;
  struct event changed;
  OWN_LINE _Atomic uint64_t ordered_turn;
};

enum loop_method {
  LOOP_STATIC,
  LOOP_SHARED_COUNTER,
  LOOP_GUIDED,
  LOOP_STEALING,
  LOOP_LAST_CHUNK_TAKEN,
  LOOP_FINISHED
};

// A thread's view of the loop that it is in. Iterations are numbered from 0.
struct loop {
  enum loop_method method;
  bool ordered;
  bool whole_chunks;
  bool has_last; // false for a team's part of a distributed loop that is not the last part
  uint64_t trips;
  uint64_t chunk;
  uint64_t first_value; // of the loop variable, modulo 2^64
  uint64_t step;
  uint64_t end_value; // gcc's exclusive bound
  struct workshare *shared;

  uint64_t next; // static: where this thread's next chunk starts
  uint64_t stride;
  uint64_t guided_chunks; // guided: how many come before `next`

  _Atomic uint64_t *range; // stealing: this thread's word
  uint64_t first_range;

  uint64_t turn_begin; // ordered: the chunk whose turn this thread has yet to pass on
  uint64_t turn_end;
  uint64_t turn_regions_left;

  uint64_t next_section; // sections: those in hand
  uint64_t end_section;
};

struct doacross_dimension {
  int64_t lower;
  int64_t step;
  uint64_t trips;
};

struct doacross {
  struct workshare *shared;
  _Atomic uint64_t *posted; // a bit for each iteration; NULL in a team of one
  struct doacross_dimension *dimensions;
  int dimension_count;
};
