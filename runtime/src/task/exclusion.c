#include "task/exclusion.h"

#include "base/heap.h"

#include <stdlib.h>

struct exclusion {
  _Atomic int references;
  bool held;
  struct inbox_link *waiters;
};

struct exclusions {
  bool granted;
  size_t count;
  struct exclusion *items[];
};

void exclusion_require(struct task *task, struct exclusion **slot) {
  if (!*slot) {
    *slot = HEAP_NEW(struct exclusion);
    atomic_init(&(*slot)->references, 1);
  }
  atomic_fetch_add_explicit(&(*slot)->references, 1, memory_order_relaxed);
  struct exclusions *list = task->flags & TASK_EXCLUSIVE ? task->exclusions : NULL;
  size_t count = list ? list->count : 0;
  list = heap_resize(list, sizeof *list + (count + 1) * sizeof(struct exclusion *));
  list->granted = false;
  list->count = count + 1;
  list->items[count] = *slot;
  task->exclusions = list;
  task->flags |= TASK_EXCLUSIVE;
}

void exclusion_drop(struct exclusion *exclusion) {
  if (atomic_fetch_sub_explicit(&exclusion->references, 1, memory_order_acq_rel) == 1)
    free(exclusion);
}

static bool grant_or_park(struct task *task) {
  assert(atomic_load_explicit(&task_parent(task)->exclusion_lock.state, memory_order_relaxed));
  struct exclusions *list = task->exclusions;
  for (size_t i = 0; i < list->count; i++) {
    if (list->items[i]->held) {
      task->link.next = list->items[i]->waiters;
      list->items[i]->waiters = &task->link;
      return false;
    }
  }
  for (size_t i = 0; i < list->count; i++)
    list->items[i]->held = true;
  list->granted = true;
  return true;
}

bool exclusion_acquire(struct task *task) {
  assert(task->flags & TASK_EXCLUSIVE);
  if (task->exclusions->granted)
    return true;
  struct mutex *lock = &task_parent(task)->exclusion_lock;
  mutex_lock(lock);
  bool granted = grant_or_park(task);
  mutex_unlock(lock);
  return granted;
}

// Offers a free exclusion to its waiters until one takes it. Adds that one to `granted`.
static void pass_on(struct exclusion *exclusion, struct inbox_link **granted) {
  while (!exclusion->held && exclusion->waiters) {
    struct inbox_link *link = exclusion->waiters;
    exclusion->waiters = link->next;
    if (grant_or_park(CONTAINER_OF(link, struct task, link))) {
      link->next = *granted;
      *granted = link;
    }
  }
}

void exclusion_release(struct releaser *releaser, struct task *task) {
  assert(task->exclusions->granted);
  struct exclusions *list = task->exclusions;
  struct inbox_link *granted = NULL;
  struct mutex *lock = &task_parent(task)->exclusion_lock;
  mutex_lock(lock);
  for (size_t i = 0; i < list->count; i++)
    list->items[i]->held = false;
  for (size_t i = 0; i < list->count; i++)
    pass_on(list->items[i], &granted);
  mutex_unlock(lock);

  for (size_t i = 0; i < list->count; i++)
    exclusion_drop(list->items[i]);
  free(list);
  for (struct inbox_link *next = NULL; granted; granted = next) {
    next = granted->next;
    queue_ready(releaser, CONTAINER_OF(granted, struct task, link));
  }
}
