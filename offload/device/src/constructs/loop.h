// What the static and the dispatched loops have in common. Clang numbers the iterations of every
// loop upwards in steps of one, so the runtime needs only their first number and their count.
#ifndef TOMTE_DEVICE_LOOP_H
#define TOMTE_DEVICE_LOOP_H

#include "constructs/reduction.h"
#include "team/record.h"

enum schedule {
  SCHEDULE_STATIC_CHUNKED = 33,
  SCHEDULE_STATIC = 34,
  SCHEDULE_DYNAMIC = 35,
  SCHEDULE_GUIDED = 36,
  SCHEDULE_RUNTIME = 37,
  SCHEDULE_AUTO = 38,
  SCHEDULE_GUIDED_SIMD = 46,
  SCHEDULE_RUNTIME_SIMD = 47,
  SCHEDULE_ORDERED_OFFSET = 32, // added to each of the first six
  SCHEDULE_DISTRIBUTE = 92,
  SCHEDULE_WHOLE_LEAGUE = 93, // chunks are dealt to all threads of all teams
  SCHEDULE_WITHOUT_MODIFIERS = 0xff,
};

// Whether the chunk of this team's `distribute` is the compiler's choice and not the program's.
extern SHARED bool tomte_chunk_is_default;

// Set where `distribute parallel for` has given every team the whole loop, so that its `for` has to
// share the iterations among the threads of all teams. Only kernels with a league reduction write
// it, as its value is not a constant and would cost the others shared memory.
extern SHARED bool tomte_loop_spans_league;

INLINE bool loop_spans_league(int32_t level) {
  return level == LEVEL_REGION && tomte_slot_size && tomte_loop_spans_league;
}

// Iterations, counted from the loop's first.
struct span {
  uint64_t start, count;
};

INLINE bool span_ends_loop(struct span span, uint64_t count) {
  return span.count > 0 && span.start + span.count == count;
}

// The index-th of `parts` blocks whose sizes differ by at most one.
INLINE struct span balanced_block(uint64_t count, uint32_t parts, uint32_t index) {
  uint64_t least = count / parts;
  uint32_t larger = (uint32_t)(count - least * parts);
  return (struct span){index * least + MIN(index, larger), least + (index < larger)};
}

// Set during a doacross loop. Its iterations wait for each other, which lanes in lockstep cannot
// do, so the region's first thread runs them all.
extern SHARED bool tomte_in_doacross;

// The region's dispatched loop.
struct dispatched_loop {
  uint64_t first, count;
  uint64_t chunk; // unused by a static loop in balanced blocks
  uint64_t next;  // the first iteration not handed out; in an ordered loop, whose turn it is
  uint8_t schedule;
  bool is_ordered;
  bool has_last; // false if another team runs the last iteration
};
extern SHARED struct dispatched_loop tomte_loop;

// In an SPMD kernel each thread has its own copy of a lastprivate variable of `distribute parallel
// for`, and copies it out if the distribute loop's flag is set. Only the thread that ran the last
// iteration may do so, and just the inner loop knows which that is, so it corrects the flag.
// Such a variable comes from __kmpc_alloc_shared, which sees to it that the records exist.
INLINE void loop_note_last(int32_t level, bool is_last) {
  struct thread_record *record = thread_record_if_any();
  if (record && level == LEVEL_REGION && record->distribute_is_last)
    *record->distribute_is_last = is_last;
}

#endif
