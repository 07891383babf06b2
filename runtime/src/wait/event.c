#include "wait/event.h"

#include "os/futex.h"
#include "wait/census.h"
#include "wait/policy.h"
#include "wait/spinner.h"

#include <limits.h>

// Gives a write that was on its way the time to arrive.
static bool comes_true_soon(bool (*done)(const void *), const void *argument) {
  for (int polls = 0; polls < POLLS_PER_CLOCK_READ; polls++) {
    processor_relax();
    if (done(argument))
      return true;
  }
  return false;
}

void event_wait_slowly(struct event *event, enum waker waker, bool awaits_running_thread,
                       bool (*done)(const void *), const void *argument) {
  struct spinner spinner = {.awaits_running_thread = awaits_running_thread};
  int64_t patience = FIRST_PATIENCE;
  while (!done(argument)) {
    if (spinner_again(&spinner))
      continue;
    uint32_t word = atomic_fetch_or_explicit(&event->word, 1, memory_order_relaxed) | 1;
    // Pairs with the waker's write and its load in event_notify.
    atomic_thread_fence(memory_order_seq_cst);
    if (done(argument))
      return;
    if (waker == WAKER_FENCES)
      census_futex_wait(&event->word, word, NO_DEADLINE);
    else if (!comes_true_soon(done, argument))
      census_futex_wait_patiently(&event->word, word, &patience);
  }
}

void event_wake_all(struct event *event, uint32_t word) {
  // If this fails, another waker has just done the same.
  if (atomic_compare_exchange_strong_explicit(&event->word, &word, word + 1, memory_order_seq_cst,
                                              memory_order_relaxed))
    futex_wake(&event->word, INT_MAX);
}
