#include "task/reduction.h"

#include "base/heap.h"
#include "settings/settings.h"
#include "task/free_agents.h"
#include "task/reduction_length.h"

#include <stdlib.h>
#include <string.h>

struct task_reductions {
  const struct team *team;
  size_t item_count;
  size_t thread_count;
  // For each item, one for each member, free agent and hidden helper, made by that thread when it
  // first asks. Others only compare the pointers.
  void *_Atomic *copies;
  struct task_reduction_item items[];
};

struct task_reduction_item *task_reductions_begin(struct thread *thread, size_t count) {
  assert(thread->task->group && thread->task->group->owner == thread->task);
  struct task_reductions *reductions = heap_allocate(
      sizeof *reductions + count * sizeof reductions->items[0], _Alignof(struct task_reductions));
  reductions->team = thread->member->team;
  reductions->item_count = count;
  reductions->thread_count = member_team_size(thread->member) +
                             (free_agents_allowance(thread) ? free_agents_limit() : 0) +
                             settings.helper_count;
  reductions->copies =
      heap_allocate_zeroed(count * reductions->thread_count * sizeof(void *), _Alignof(void *));
  thread->task->group->reductions = reductions;
  return reductions->items;
}

static void *_Atomic *copies_of(const struct task_reductions *reductions, size_t index) {
  return &reductions->copies[index * reductions->thread_count];
}

// Returns item_count if there is none.
static size_t find_item(const struct task_reductions *reductions, const void *address) {
  for (size_t index = 0; index < reductions->item_count; index++)
    if (reductions->items[index].shared == address)
      return index;
  for (size_t i = 0; i < reductions->item_count * reductions->thread_count; i++)
    if (atomic_load_explicit(&reductions->copies[i], memory_order_relaxed) == address)
      return i / reductions->thread_count;
  return reductions->item_count;
}

static void *create_copy(struct task_reduction_item *item) {
  void *copy = heap_allocate(item->bytes, CACHE_LINE);
  if (atomic_load_explicit(&item->needs_length, memory_order_relaxed) &&
      atomic_exchange_explicit(&item->needs_length, false, memory_order_relaxed))
    item->length = reduction_length_find(item, copy);
  memset(copy, 0, item->bytes);
  if (item->initialise)
    item->initialise(copy, item->original);
  return copy;
}

// The members, then the free agents, and from the end the helpers, which run target tasks.
static size_t seat_of(const struct task_reductions *reductions, const struct thread *thread) {
  const struct member *member = thread->member;
  if (member->team != reductions->team && gtid_is_helper(thread->gtid, settings.helper_count))
    return reductions->thread_count - 1 - gtid_shadow(thread->gtid, settings.helper_count).value;
  return member_is_free_agent(member) ? member_team_size(member) + free_agents_index(member)
                                      : member->number;
}

void *task_reductions_copy(const struct thread *thread, const struct taskgroup *group, void *item) {
  for (; group; group = group->outer) {
    struct task_reductions *reductions = group->reductions;
    size_t index = reductions ? find_item(reductions, item) : 0;
    if (!reductions || index == reductions->item_count)
      continue;
    void *_Atomic *slot = &copies_of(reductions, index)[seat_of(reductions, thread)];
    void *copy = atomic_load_explicit(slot, memory_order_relaxed);
    if (!copy) {
      copy = create_copy(&reductions->items[index]);
      atomic_store_explicit(slot, copy, memory_order_relaxed);
    }
    return copy;
  }
  return NULL;
}

static void combine_copies(const struct task_reductions *reductions, size_t index) {
  const struct task_reduction_item *item = &reductions->items[index];
  struct hidden_length before = reduction_length_swap(item, item->length);
  for (size_t seat = 0; seat < reductions->thread_count; seat++) {
    void *copy = atomic_load_explicit(&copies_of(reductions, index)[seat], memory_order_relaxed);
    if (!copy)
      continue;
    item->combine(item->shared, copy);
    if (item->finalise)
      item->finalise(copy);
    free(copy);
  }
  reduction_length_swap(item, before);
}

void task_reductions_finish(struct task_reductions *reductions) {
  for (size_t index = 0; index < reductions->item_count; index++)
    combine_copies(reductions, index);
  free((void *)reductions->copies);
  free(reductions);
}
