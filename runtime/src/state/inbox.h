// A queue that any thread may add to. It takes what may not go on a deque, which is never the
// common case, so it has a lock; its length can be polled without it.
#pragma once

#include "state/task.h"

// The items of one priority, the oldest first.
struct inbox_level {
  struct inbox_link *first;
  struct inbox_link *last;
  int priority;
};

// All zero is an empty inbox.
struct inbox {
  struct mutex lock;
  _Atomic uint32_t length;
  struct inbox_level plain;
  struct inbox_level *levels; // in rising order; the last is not empty
  uint32_t level_count;
  uint32_t level_capacity;
};

typedef bool inbox_test(const struct inbox_link *item, const void *argument);

// Sequentially consistent, like the change in inbox_add, as a parker's condition must be.
static inline uint32_t inbox_length(const struct inbox *inbox) {
  return atomic_load_explicit(&inbox->length, memory_order_seq_cst);
}

void inbox_add(struct inbox *inbox, struct inbox_link *item, int priority);
// Of the items that suit, removes the oldest of the highest priority. `suits` may be NULL.
struct inbox_link *inbox_take(struct inbox *inbox, inbox_test *suits, const void *argument);
