// Loops whose chunks the runtime hands out one by one, and sections.
#pragma once

#include "loop/guided.h"
#include "loop/static.h"
#include "state/team.h"
#include "tool/hook.h"

struct schedule {
  enum schedule_kind kind;
  uint64_t chunk; // 0 for the kind's default
  bool monotonic;
  bool ordered;
  bool whole_chunks; // guided chunks are multiples of `chunk`, for the simd modifier
  bool is_sections;
  enum guided_style guided_style;
};

// schedule(runtime), with the modifiers of the clause in `schedule`.
struct schedule loop_runtime_schedule(const struct thread *thread, struct schedule schedule);

void loop_begin(struct member *member, uint64_t trips, struct schedule schedule);

// Harmless if the loop has ended already, as it has when loop_next returns false.
static inline void loop_end(struct member *member) {
  member->loop.ordered = member->loop.has_range = false;
  member->loop.turn_state = TURN_NONE;
  member->loop.method = LOOP_FINISHED;
}

// A range of chunks is one word, the first chunk in its low half and the end in its high half. It
// is stored less its initial value, so that zero means untouched. It never has the last chunk.
ALWAYS_INLINE bool loop_take_from_range(struct loop *loop, uint32_t *chunk) {
  if (!loop->has_range)
    return false;
  uint64_t range =
      atomic_fetch_add_explicit(loop->claims, 1, memory_order_relaxed) + loop->first_range;
  *chunk = (uint32_t)range;
  if (LIKELY(*chunk < range >> 32))
    return true;
  loop->next = *chunk;
  return false;
}

// An entry point first tries this, which gives the first value of a full chunk and needs no frame.
ALWAYS_INLINE bool loop_next_quickly(struct loop *loop, uint64_t *value) {
  uint32_t chunk = 0;
  if (OBSERVED || !loop_take_from_range(loop, &chunk))
    return false;
  *value = loop->first_value + chunk * loop->chunk_step;
  return true;
}

// For when that has failed. Ends the loop if it returns false.
bool loop_next_slowly(struct member *member, struct span *span, ENTRY_PARAMETERS);

static inline uint64_t loop_value(const struct loop *loop, uint64_t iteration) {
  return loop->first_value + iteration * loop->step;
}
