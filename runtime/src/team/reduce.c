// Up the tree, a thread combines its children's values into its own and then offers those to its
// parent: it stores their address in its member, and waits until the parent has cleared that. A
// full fence comes between either store and its wake-up, as the parkers need. The order of
// combination depends only on the size of the team, so floating-point results repeat. The waits
// run tasks, as a barrier does.
//
// A cancelled thread never offers its values. So a thread that sees a cancellation takes no more
// offers, withdraws its own, and combines what it has under the team's lock. Where cancellation is
// on, parent and child therefore compete for an offer by compare-and-swap.
#include "team/reduce.h"

#include "settings/settings.h"
#include "state/tree.h"
#include "task/scheduler.h"
#include "team/cancel.h"
#include "tool/order.h"
#include "tool/waits.h"

// libomp combines in a fixed order in larger teams and leagues, and lets no thread of a smaller one
// wait for another.
enum { MOST_UNORDERED_PARTIES = 4 };

static char being_taken; // its address replaces the offer

struct handover {
  const struct member *waiter;
  const struct member *child;
};

static void *offer_of(const struct member *child) {
  return atomic_load_explicit(&child->reduction_data, memory_order_acquire);
}

static bool replace_offer(struct member *child, void *offer, void *replacement) {
  return atomic_compare_exchange_strong_explicit(&child->reduction_data, &offer, replacement,
                                                 memory_order_seq_cst, memory_order_seq_cst);
}

static bool is_offered_or_cancelled(const void *argument) {
  const struct handover *handover = argument;
  return offer_of(handover->child) || cancel_is_under_way(handover->waiter);
}

static bool is_taken(const void *argument) {
  return !offer_of(((const struct handover *)argument)->child);
}

static bool is_taken_or_cancelled(const void *argument) {
  return is_taken(argument) || cancel_is_under_way(((const struct handover *)argument)->waiter);
}

ALWAYS_INLINE void await(struct thread *thread, bool (*done)(const void *),
                         const struct member *child) {
  OBSERVE(tool_wait_begin(ompt_state_wait_barrier_implementation, child));
  scheduler_wait_for_team(thread, done, NULL, &(struct handover){thread->member, child});
  OBSERVE(tool_wait_end());
}

static void take_from(struct thread *thread, struct member *child,
                      const struct reduction *reduction) {
  await(thread, is_offered_or_cancelled, child);
  void *values = offer_of(child);
  if (UNLIKELY(settings.cancellation) &&
      (cancel_is_under_way(thread->member) || !replace_offer(child, values, &being_taken)))
    return;
  OBSERVE(tool_reduction_begin(child));
  reduction->combine(reduction->values, values);
  OBSERVE(tool_reduction_end(child));
  atomic_store_explicit(&child->reduction_data, NULL, memory_order_release);
}

// One fence serves all the children, so that the thread does not wait for each store in turn.
static void take_from_level(struct thread *thread, int stride, const struct reduction *reduction) {
  const struct member *member = thread->member;
  struct member *children[TREE_RADIX];
  int count = tree_sibling_count(member->number, stride, member_team_size(member)) - 1;
  for (int i = 0; i < count; i++) {
    children[i] = team_member(member->team, member->number + (i + 1) * stride);
    take_from(thread, children[i], reduction);
  }
  atomic_thread_fence(memory_order_seq_cst);
  for (int i = 0; i < count; i++)
    parker_wake(&children[i]->thread->parker);
}

// Returns whether the parent has taken the values.
static bool offer_to(struct thread *thread, const struct member *parent, void *values) {
  struct member *member = thread->member;
  if (cancel_is_under_way(member))
    return false;
  OBSERVE(order_release(member));
  atomic_store_explicit(&member->reduction_data, values, memory_order_seq_cst);
  parker_wake(&parent->thread->parker);
  await(thread, is_taken_or_cancelled, member);
  if (UNLIKELY(offer_of(member))) {
    if (replace_offer(member, values, NULL))
      return false;
    await(thread, is_taken, member);
  }
  OBSERVE(order_acquire(member));
  return true;
}

// Returns whether another thread has taken this one's values.
static bool reduce_up_tree(struct thread *thread, const struct reduction *reduction) {
  struct member *member = thread->member;
  int size = member_team_size(member);
  int own_stride = tree_own_stride(member->number, size);
  for (int stride = 1; stride < own_stride; stride *= TREE_RADIX)
    take_from_level(thread, stride, reduction);
  return member->number != 0 &&
         offer_to(thread, team_member(member->team, tree_first_sibling(member->number, own_stride)),
                  reduction->values);
}

static bool is_ordered(int parties) {
  return parties > MOST_UNORDERED_PARTIES || settings.repeatable_reductions;
}

static bool has_turn(const void *argument) {
  const struct contention_group *group = argument;
  return atomic_load_explicit(&group->reduction_turn->team_number, memory_order_seq_cst) ==
         group->team_number;
}

// One thread may run several teams of a league, the lower numbers first. So they cannot meet in a
// tree, but each can wait for the one before it.
static void await_turn(struct contention_group *group) {
  if (!is_ordered(group->league_size))
    group->reduction_turn = NULL;
  if (group->reduction_turn)
    event_wait(&group->reduction_turn->has_moved, WAKER_FENCES, has_turn, group);
}

static void pass_turn(struct contention_group *group) {
  struct turn *turn = group->reduction_turn;
  group->reduction_turn = NULL;
  atomic_store_explicit(&turn->team_number, group->team_number + 1, memory_order_seq_cst);
  event_notify(&turn->has_moved);
}

static enum reduce_action combine_under(struct member *member, struct mutex *lock) {
  member->reduction_lock = lock;
  mutex_lock(lock);
  return REDUCE_COMBINE;
}

static enum reduce_action choose_action(struct thread *thread, const struct reduction *reduction) {
  struct member *member = thread->member;
  struct team *team = member->team;
  int size = member_team_size(member);
  if (size == 1) {
    if (team->level > 0 || team->contention_group->league_size == 1)
      return REDUCE_COMBINE;
    await_turn(team->contention_group);
    return combine_under(member, reduction->lock);
  }
  if (is_ordered(size) && reduce_up_tree(thread, reduction))
    return REDUCE_NOTHING;
  // Compiled code could use atomics instead. That saves a tenth for a scalar, but takes 17 times as
  // long for an array of 256, and nothing says which it is.
  return combine_under(member, &team->join_root.reduction_lock);
}

// The address by which a race detector orders one step of combining; see tool/waits.h.
static const void *source_of(const struct member *member) {
  return member->reduction_lock ? (const void *)member->reduction_lock : member;
}

enum reduce_action reduce_begin(struct thread *thread, const struct reduction *reduction) {
  enum reduce_action action = choose_action(thread, reduction);
  if (OBSERVED && action == REDUCE_COMBINE)
    tool_reduction_begin(source_of(thread->member));
  return action;
}

void reduce_end(struct thread *thread) {
  struct member *member = thread->member;
  OBSERVE(tool_reduction_end(source_of(member)));
  if (member->reduction_lock) {
    mutex_unlock(member->reduction_lock);
    member->reduction_lock = NULL;
  }
  if (UNLIKELY(member->team->level == 0) && member->team->contention_group->reduction_turn)
    pass_turn(member->team->contention_group);
}
