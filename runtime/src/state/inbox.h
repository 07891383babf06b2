// A first-in first-out queue that any thread may add to. It is never the common way for work to
// move, so it has a lock; its length can be polled without it.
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

void inbox_add(struct inbox *inbox, struct inbox_link *item);
// Removes the oldest item that suits. `suits` may be NULL.
struct inbox_link *inbox_take(struct inbox *inbox, inbox_test *suits, const void *argument);
