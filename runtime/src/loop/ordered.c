// The turn is the first iteration of the chunk that may run ordered regions. Its thread passes it
// on after as many regions as the chunk has iterations, or else when it asks for its next chunk.
//
// An ordered loop steals nothing, so the members' words serve as mailboxes: the turn of chunk k
// goes to that of member k modulo the team's size. The chunks that wait follow one another, so each
// polls a line of its own.
#include "loop/ordered.h"

#include "loop/workshare.h"
#include "state/tree.h"
#include "tool/mutexes.h"
#include "tool/order.h"
#include "tool/waits.h"

// Polls by writing, so that the line is never shared, and the store that passes the turn is one
// transfer: 41 ns a turn, against 51 ns with loads.
static bool has_turn(const void *argument) {
  const struct member *member = argument;
  uint64_t turn = member->loop.turn_begin;
  // Pairs with pass_turn.
  return atomic_compare_exchange_strong_explicit(member->loop.turn_from.word, &turn, turn,
                                                 memory_order_acquire, memory_order_relaxed) ||
         team_is_cancelled(member->team);
}

// Whether no more chunks of a dynamic loop are unfinished than there are CPUs, so that their
// threads may all be running. To yield then would let another thread take a chunk, and from there
// on each turn would need a context switch.
static bool has_cpu_for_each_chunk(const struct member *member) {
  const struct loop *loop = &member->loop;
  uint64_t taken = atomic_load_explicit(loop->progress, memory_order_relaxed);
  uint64_t first = taken - MIN(taken, (uint64_t)settings.cpu_count);
  _Atomic uint64_t *turn = workshare_word_of(member, (int)(first % member_team_size(member)));
  return atomic_load_explicit(turn, memory_order_relaxed) >= saturating_product(first, loop->chunk);
}

static NOINLINE void await_turn(struct member *member) {
  struct loop *loop = &member->loop;
  loop->turn_state = TURN_HELD;
  struct event *has_changed = loop->turn_from.has_changed;
  if (UNLIKELY(tree_is_crowded(member_team_size(member))) && loop->method == LOOP_SHARED_COUNTER)
    event_wait_slowly(has_changed, WAKER_FENCES, has_cpu_for_each_chunk(member), has_turn, member);
  else
    event_wait(has_changed, WAKER_FENCES, has_turn, member);
}

static NOINLINE void pass_turn(struct member *member) {
  assert(member->loop.turn_state == TURN_HELD);
  struct loop *loop = &member->loop;
  atomic_store_explicit(loop->turn_to.word, loop->turn_end, memory_order_release);
  // Pairs with event_wait. Unlike an exchange, this lets the store's miss overlap the region's own.
  atomic_thread_fence(memory_order_seq_cst);
  loop->turn_state = TURN_NONE;
  event_notify(loop->turn_to.has_changed);
}

static struct mailbox mailbox_of(const struct member *member, int number) {
  return (struct mailbox){workshare_word_of(member, number),
                          &team_member(member->team, number)->iteration_done};
}

void ordered_begin_chunk(struct member *member, struct span span, uint64_t number) {
  assert(member->loop.turn_state == TURN_NONE && span.begin < span.end);
  struct loop *loop = &member->loop;
  loop->turn_state = TURN_AWAITED;
  loop->turn_begin = span.begin;
  loop->turn_end = span.end;
  loop->turn_regions_left = span.end - span.begin;
  int size = member_team_size(member);
  int seat = (int)(number % size);
  loop->turn_from = mailbox_of(member, seat);
  loop->turn_to = mailbox_of(member, seat + 1 == size ? 0 : seat + 1);
}

static const void *wait_id(const struct member *member) {
  return member->loop.ordered ? (const void *)member->loop.progress : member;
}

void ordered_enter(struct member *member) {
  OBSERVE(tool_mutex_acquire(ompt_mutex_ordered, 0, wait_id(member)));
  if (member->loop.turn_state == TURN_AWAITED)
    await_turn(member);
  OBSERVE(tool_mutex_acquired(ompt_mutex_ordered, wait_id(member), 1));
}

void ordered_exit(struct member *member) {
  OBSERVE(order_release(wait_id(member)));
  if (member->loop.turn_state == TURN_HELD && --member->loop.turn_regions_left == 0)
    pass_turn(member);
  OBSERVE(tool_mutex_released(ompt_mutex_ordered, wait_id(member), 0));
}

void ordered_finish_chunk(struct member *member) {
  if (member->loop.turn_state == TURN_AWAITED) {
    OBSERVE(tool_wait_begin(ompt_state_wait_ordered, wait_id(member)));
    await_turn(member);
    OBSERVE(tool_wait_end());
  }
  if (member->loop.turn_state == TURN_HELD)
    pass_turn(member);
}
