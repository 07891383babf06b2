// The turn is the first iteration of the chunk that may run ordered regions. Its thread passes it
// on after as many regions as the chunk has iterations, or else when it asks for its next chunk.
#include "loop/ordered.h"

#include "tool/mutexes.h"
#include "tool/order.h"
#include "tool/waits.h"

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

static const void *wait_id(const struct member *member) {
  return member->loop.shared ? (const void *)member->loop.shared : member;
}

void ordered_enter(struct member *member) {
  OBSERVE(tool_mutex_acquire(ompt_mutex_ordered, 0, wait_id(member)));
  if (owes_turn(&member->loop))
    await_turn(member);
  OBSERVE(tool_mutex_acquired(ompt_mutex_ordered, wait_id(member), 1));
}

void ordered_exit(struct member *member) {
  OBSERVE(order_release(wait_id(member)));
  if (owes_turn(&member->loop) && --member->loop.turn_regions_left == 0)
    pass_turn(member);
  OBSERVE(tool_mutex_released(ompt_mutex_ordered, wait_id(member), 0));
}

void ordered_finish_chunk(struct member *member) {
  if (owes_turn(&member->loop)) {
    OBSERVE(tool_wait_begin(ompt_state_wait_ordered, wait_id(member)));
    await_turn(member);
    OBSERVE(tool_wait_end());
    pass_turn(member);
  }
}
