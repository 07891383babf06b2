// Up the tree, a thread combines its children's values into its own and then offers those to its
// parent: it stores their address in its member, and waits until the parent has cleared that. Both
// stores are sequentially consistent, as the parkers need. The order of combination depends only
// on the size of the team, so floating-point results repeat.
#include "team/reduce.h"

#include "settings/settings.h"
#include "state/tree.h"
#include "tool/order.h"
#include "tool/waits.h"

static bool is_offered(const void *member) {
  return atomic_load_explicit(&((const struct member *)member)->reduction_data,
                              memory_order_acquire) != NULL;
}

static bool is_taken(const void *member) { return !is_offered(member); }

static void await(struct thread *thread, bool (*done)(const void *), const struct member *member) {
  OBSERVE(tool_wait_begin(ompt_state_wait_barrier_implementation, member));
  parker_wait(&thread->parker, done, member, true);
  OBSERVE(tool_wait_end());
}

static void take_from(struct thread *thread, struct member *child,
                      const struct reduction *reduction) {
  await(thread, is_offered, child);
  OBSERVE(tool_reduction_begin(child));
  reduction->combine(reduction->values,
                     atomic_load_explicit(&child->reduction_data, memory_order_relaxed));
  OBSERVE(tool_reduction_end(child));
  atomic_store_explicit(&child->reduction_data, NULL, memory_order_seq_cst);
  parker_wake(&child->thread->parker);
}

static enum reduce_action reduce_up_tree(struct thread *thread, const struct reduction *reduction) {
  struct member *member = thread->member;
  int size = member_team_size(member);
  int own_stride = tree_own_stride(member->number, size);
  for (int stride = 1; stride < own_stride; stride *= TREE_RADIX)
    for (int i = 1; i < tree_sibling_count(member->number, stride, size); i++)
      take_from(thread, team_member(member->team, member->number + i * stride), reduction);
  if (member->number == 0)
    return REDUCE_COMBINE;

  struct member *parent = team_member(member->team, tree_first_sibling(member->number, own_stride));
  OBSERVE(order_release(member));
  atomic_store_explicit(&member->reduction_data, reduction->values, memory_order_seq_cst);
  parker_wake(&parent->thread->parker);
  await(thread, is_taken, member);
  OBSERVE(order_acquire(member));
  return REDUCE_NOTHING;
}

static enum reduce_action choose_action(struct thread *thread, const struct reduction *reduction) {
  struct member *member = thread->member;
  int size = member_team_size(member);
  if (size == 1 && (member->team->level > 0 || member->team->contention_group->league_size == 1))
    return REDUCE_COMBINE;
  // A cancelled thread would never offer its values, and the teams of a league may run in turn.
  if (size > TREE_RADIX && !settings.cancellation)
    return reduce_up_tree(thread, reduction);
  // Compiled code could use atomics instead. That saves a tenth for a scalar, but takes 17 times as
  // long for an array of 256, and nothing says which it is.
  member->reduction_lock = size > 1 ? &member->team->join_root.reduction_lock : reduction->lock;
  mutex_lock(member->reduction_lock);
  return REDUCE_COMBINE;
}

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
}
