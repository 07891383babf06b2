#include "wait/event.h"

#include "os/futex.h"
#include "wait/census.h"
#include "wait/spinner.h"

#include <limits.h>

void event_wait_slowly(struct event *event, bool (*done)(const void *), const void *argument) {
  struct spinner spinner = {0};
  while (!done(argument)) {
    if (spinner_again(&spinner))
      continue;
    uint32_t word = atomic_fetch_or_explicit(&event->word, 1, memory_order_relaxed) | 1;
    // Pairs with the waker's write and its load in event_notify.
    atomic_thread_fence(memory_order_seq_cst);
    if (!done(argument))
      census_futex_wait(&event->word, word, NO_DEADLINE);
  }
}

void event_wake_all(struct event *event, uint32_t word) {
  // If this fails, another waker has just done the same.
  if (atomic_compare_exchange_strong_explicit(&event->word, &word, word + 1, memory_order_seq_cst,
                                              memory_order_relaxed))
    futex_wake(&event->word, INT_MAX);
}
