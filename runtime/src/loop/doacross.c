#include "loop/doacross.h"

#include "base/heap.h"
#include "base/message.h"
#include "loop/ordered.h"
#include "loop/workshare.h"
#include "tool/waits.h"
#include "tool/work.h"

#include <stdlib.h>

struct doacross_dimension *doacross_begin(struct member *member, int dimension_count) {
  struct doacross *nest = &member->doacross;
  if ((member_team_size(member) == 1 && !OBSERVED) || !(nest->shared = workshare_enter(member)))
    return NULL;
  nest->dimension_count = dimension_count;
  nest->dimensions = heap_allocate(dimension_count * sizeof nest->dimensions[0],
                                   _Alignof(struct doacross_dimension));
  return nest->dimensions;
}

void doacross_start(struct member *member, const char *location) {
  struct doacross *nest = &member->doacross;
  uint64_t iterations = 1;
  for (int i = 0; i < nest->dimension_count; i++)
    iterations = saturating_product(iterations, nest->dimensions[i].trips);
  if (iterations == UINT64_MAX)
    message_fatal(location, "ordered(%d): the loop nest has more than 2^64 iterations",
                  nest->dimension_count);
  nest->posted = workshare_memory(nest->shared, (iterations / 64 + 1) * sizeof(uint64_t));
}

// False if the iteration is outside the nest.
static bool number_of(const struct doacross *nest, const int64_t *iteration, uint64_t *number) {
  *number = 0;
  for (int i = 0; i < nest->dimension_count; i++) {
    const struct doacross_dimension *dimension = &nest->dimensions[i];
    uint64_t index = (uint64_t)iteration[i] - (uint64_t)dimension->lower;
    if (dimension->step != 1) {
      if ((int64_t)index % dimension->step != 0)
        return false;
      index = (int64_t)index / dimension->step;
    }
    if (index >= dimension->trips)
      return false;
    *number = *number * dimension->trips + index;
  }
  return true;
}

void doacross_post(struct member *member, const int64_t *iteration) {
  uint64_t number = 0;
  if (!member->doacross.posted || !number_of(&member->doacross, iteration, &number))
    return;
  OBSERVE(tool_doacross(&member->doacross, ompt_dependence_type_source, iteration));
  // Pairs with is_posted, and with a sleeper's announcement.
  atomic_fetch_or_explicit(&member->doacross.posted[number / 64], UINT64_C(1) << number % 64,
                           memory_order_seq_cst);
  event_notify(iteration_event(member, number));
}

struct sink {
  const struct member *member;
  uint64_t number;
};

static bool is_posted(const void *argument) {
  const struct sink *sink = argument;
  uint64_t bits =
      atomic_load_explicit(&sink->member->doacross.posted[sink->number / 64], memory_order_acquire);
  return (bits >> sink->number % 64 & 1) || team_is_cancelled(sink->member->team);
}

void doacross_wait(struct member *member, const int64_t *iteration) {
  struct sink sink = {member, 0};
  if (!member->doacross.posted || !number_of(&member->doacross, iteration, &sink.number))
    return;
  OBSERVE(tool_wait_begin(ompt_state_wait_ordered, member->doacross.shared));
  if (!is_posted(&sink))
    event_wait(iteration_event(member, sink.number), is_posted, &sink);
  OBSERVE(tool_doacross(&member->doacross, ompt_dependence_type_sink, iteration));
}

void doacross_end(struct member *member) {
  struct doacross *nest = &member->doacross;
  if (!nest->shared)
    return;
  free(nest->dimensions);
  workshare_leave(member, nest->shared, false);
  *nest = (struct doacross){0};
}
