// Iterations are numbered in their serial order, and a row is those with the same outermost index.
// A row has a mark, which counts its leading iterations that have been posted. Only the thread that
// has posted all of them moves it, so a plain store will do. If a row is divided among threads, or
// skips a post, the rest of it sets one bit for each iteration. So do rows too short to repay a
// line of their own, in time or in memory.
#include "loop/doacross.h"

#include "base/heap.h"
#include "base/message.h"
#include "loop/static.h"
#include "loop/team_memory.h"
#include "tool/waits.h"
#include "tool/work.h"

#include <stdlib.h>

enum { SHORTEST_MARKED_ROW = 8 };
// Beyond this, the marks may take no more memory than the bits.
enum { MOST_SHORT_MARKED_ROWS = 16384 };

struct doacross_dimension *doacross_begin(struct member *member, int dimension_count) {
  struct doacross *nest = &member->doacross;
  if (member_team_size(member) == 1 && !OBSERVED)
    return NULL;
  nest->dimension_count = dimension_count;
  nest->dimensions =
      heap_allocate(dimension_count * (sizeof nest->dimensions[0] + sizeof nest->sink[0]),
                    _Alignof(struct doacross_dimension));
  nest->sink = (int64_t *)(nest->dimensions + dimension_count);
  return nest->dimensions;
}

void doacross_start(struct member *member, const char *location) {
  struct doacross *nest = &member->doacross;
  uint64_t rows = nest->dimensions[0].trips;
  nest->row_length = 1;
  for (int i = 1; i < nest->dimension_count; i++)
    nest->row_length = saturating_product(nest->row_length, nest->dimensions[i].trips);
  uint64_t iterations = saturating_product(rows, nest->row_length);
  if (iterations == UINT64_MAX)
    message_fatal(location, "ordered(%d): the loop nest has more than 2^64 iterations",
                  nest->dimension_count);
  nest->has_marks =
      nest->row_length >= (rows <= MOST_SHORT_MARKED_ROWS ? SHORTEST_MARKED_ROW : 8 * CACHE_LINE);
  uint64_t mark_bytes = nest->has_marks ? MIN(rows, SIZE_MAX / 2 / CACHE_LINE) * CACHE_LINE : 0;
  nest->shared = team_memory_acquire(member, mark_bytes + (iterations / 64 + 1) * sizeof(uint64_t));
  nest->posted = (_Atomic uint64_t *)((char *)nest->shared + mark_bytes);
}

struct point {
  struct member *member;
  uint64_t row;
  uint64_t number;
};

ALWAYS_INLINE bool index_in(const struct doacross_dimension *dimension, int64_t value,
                            uint64_t *index) {
  *index = (uint64_t)value - (uint64_t)dimension->lower;
  if (UNLIKELY(dimension->step != 1)) {
    if ((int64_t)*index % dimension->step != 0)
      return false;
    *index = (int64_t)*index / dimension->step;
  }
  return *index < dimension->trips;
}

// False if the iteration is outside the nest.
ALWAYS_INLINE bool locate(const struct doacross *nest, const int64_t *iteration, struct point *at) {
  if (!nest->shared || !index_in(&nest->dimensions[0], iteration[0], &at->row))
    return false;
  at->number = at->row;
  for (int i = 1; i < nest->dimension_count; i++) {
    uint64_t index = 0;
    if (!index_in(&nest->dimensions[i], iteration[i], &index))
      return false;
    at->number = at->number * nest->dimensions[i].trips + index;
  }
  return true;
}

static _Atomic uint64_t *mark_of(const struct doacross *nest, uint64_t row) {
  return (_Atomic uint64_t *)((char *)nest->shared + row * CACHE_LINE);
}

// Spreads the threads that wait for iterations over one event for each member.
static struct event *iteration_event(const struct member *member, uint64_t iteration) {
  uint64_t hash = iteration * 0x9e3779b97f4a7c15U >> 32;
  return &team_member(member->team, (int)(hash * member_team_size(member) >> 32))->iteration_done;
}

static bool contains(struct span span, uint64_t number) {
  return number - span.begin < span.end - span.begin;
}

void doacross_post(struct member *member, const int64_t *iteration) {
  struct doacross *nest = &member->doacross;
  struct point at;
  if (!locate(nest, iteration, &at))
    return;
  OBSERVE(tool_doacross(nest, ompt_dependence_type_source, iteration));
  if (at.number != nest->own.end)
    nest->own.begin = at.number;
  nest->own.end = at.number + 1;
  // Both writes pair with is_posted.
  uint64_t row_begin = at.row * nest->row_length;
  if (nest->has_marks && nest->own.begin <= row_begin)
    atomic_store_explicit(mark_of(nest, at.row), at.number - row_begin + 1, memory_order_release);
  else
    atomic_fetch_or_explicit(&nest->posted[at.number / 64], UINT64_C(1) << at.number % 64,
                             memory_order_release);
  event_notify(iteration_event(member, at.number));
}

static bool is_posted(const void *argument) {
  const struct point *at = argument;
  struct doacross *nest = &at->member->doacross;
  if (nest->has_marks) {
    uint64_t row_begin = at->row * nest->row_length;
    uint64_t mark = atomic_load_explicit(mark_of(nest, at->row), memory_order_acquire);
    nest->seen = (struct span){row_begin, row_begin + mark};
    if (at->number < nest->seen.end)
      return true;
  }
  uint64_t bits = atomic_load_explicit(&nest->posted[at->number / 64], memory_order_acquire);
  return (bits >> at->number % 64 & 1) || team_is_cancelled(at->member->team);
}

static NOINLINE void await_post(struct member *member, uint64_t row, uint64_t number) {
  struct point at = {member, row, number};
  event_wait(iteration_event(member, number), WAKER_MAY_MISS, is_posted, &at);
}

void doacross_wait(struct member *member, const int64_t *iteration) {
  struct doacross *nest = &member->doacross;
  struct point at;
  if (!locate(nest, iteration, &at))
    return;
  OBSERVE(tool_wait_begin(ompt_state_wait_ordered, nest->shared));
  if (!contains(nest->own, at.number) && !contains(nest->seen, at.number))
    await_post(member, at.row, at.number);
  OBSERVE(tool_doacross(nest, ompt_dependence_type_sink, iteration));
}

void doacross_end(struct member *member) {
  struct doacross *nest = &member->doacross;
  if (!nest->shared)
    return;
  free(nest->dimensions);
  team_memory_release(member, nest->shared);
  *nest = (struct doacross){0};
}
