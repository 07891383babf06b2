// Loops whose chunks the runtime hands out one by one, and sections.
#pragma once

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
};

// schedule(runtime), with the modifiers of the clause in `schedule`.
struct schedule loop_runtime_schedule(const struct thread *thread, struct schedule schedule);

void loop_begin(struct member *member, uint64_t trips, struct schedule schedule);
bool loop_next_slowly(struct member *member, struct span *span);
// Harmless if the loop has ended already, as it has when loop_next returns false.
void loop_end(struct member *member);

// A thread's range of chunks is one word, the first chunk in its low half and the end in its high
// half. It is stored less its initial value, so that zero means untouched; see stealing.c.
ALWAYS_INLINE bool loop_next_unobserved(struct member *member, struct span *span) {
  struct loop *loop = &member->loop;
  if (loop->method == LOOP_STEALING) {
    uint64_t range =
        atomic_fetch_add_explicit(loop->range, 1, memory_order_relaxed) + loop->first_range;
    if (LIKELY((uint32_t)range < range >> 32)) {
      span->begin = (uint32_t)range * loop->chunk;
      span->end = span->begin + loop->chunk;
      return true;
    }
  }
  return loop_next_slowly(member, span);
}

HOOK bool loop_next_observed(struct member *member, struct span *span, ENTRY_PARAMETERS);

// To be inlined into an entry point, whose return address this takes.
ALWAYS_INLINE bool loop_next(struct member *member, struct span *span) {
  return OBSERVED ? loop_next_observed(member, span, ENTRY_ARGUMENTS)
                  : loop_next_unobserved(member, span);
}

static inline uint64_t loop_value(const struct loop *loop, uint64_t iteration) {
  return loop->first_value + iteration * loop->step;
}
