// The turn is the first iteration of the chunk that may run ordered regions. Its thread passes it
// on after as many regions as the chunk has iterations, or else when it asks for its next chunk.
#include "loop/ordered.h"

static bool has_turn(const void *argument) {
  const struct member *member = argument;
  // Pairs with pass_turn.
  return atomic_load_explicit(&member->loop.shared->ordered_turn, memory_order_acquire) ==
             member->loop.turn_begin ||
         team_is_cancelled(member->team);
}

static void await_turn(struct member *member) {
  if (!has_turn(member))
    event_wait(iteration_event(member, member->loop.turn_begin), has_turn, member);
}

static void pass_turn(struct member *member) {
  struct loop *loop = &member->loop;
  loop->turn_begin = loop->turn_end;
  atomic_store_explicit(&loop->shared->ordered_turn, loop->turn_end, memory_order_release);
  // Pairs with event_wait. Unlike an exchange, this lets the store's miss overlap the region's own.
  atomic_thread_fence(memory_order_seq_cst);
  event_notify(iteration_event(member, loop->turn_end));
}

static bool owes_turn(const struct loop *loop) {
  return loop->ordered && loop->turn_begin != loop->turn_end;
}

void ordered_begin_chunk(struct loop *loop, struct span span) {
  loop->turn_begin = span.begin;
  loop->turn_end = span.end;
  loop->turn_regions_left = span.end - span.begin;
}

void ordered_enter(struct member *member) {
  if (owes_turn(&member->loop))
    await_turn(member);
}

void ordered_exit(struct member *member) {
  if (owes_turn(&member->loop) && --member->loop.turn_regions_left == 0)
    pass_turn(member);
}

void ordered_finish_chunk(struct member *member) {
  if (owes_turn(&member->loop)) {
    await_turn(member);
    pass_turn(member);
  }
}
