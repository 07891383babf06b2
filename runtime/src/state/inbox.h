// A queue that any thread may add to. It takes what may not go on a deque, which is never the
// common case, so it has a lock; its length can be polled without it.
#pragma once

#include "state/task.h"

// All zero is an empty inbox.
struct inbox {
  struct mutex lock;
  _Atomic uint32_t length;
  struct inbox_link *first;
  struct inbox_link *last;
};

typedef bool inbox_test(const struct inbox_link *item, const void *argument);

// Sequentially consistent, like the change in inbox_add, as a parker's condition must be.
static inline uint32_t inbox_length(const struct inbox *inbox) {
  return atomic_load_explicit(&inbox->length, memory_order_seq_cst);
}

// Adds `item` before the first one that it `overtakes`, which may be NULL. The items must already
// be in that order.
void inbox_add(struct inbox *inbox, struct inbox_link *item, inbox_test *overtakes);
// Removes the first item that `suits`, which may be NULL.
struct inbox_link *inbox_take(struct inbox *inbox, inbox_test *suits, const void *argument);
