#include "wait/event.h"

#include "os/futex.h"
#include "wait/census.h"
#include "wait/spinner.h"

#include <limits.h>

// Over a microsecond, by when a write that was on its way has arrived.
enum { POLLS_AFTER_ANNOUNCEMENT = 64 };

void event_wait_slowly(struct event *event, bool (*done)(const void *), const void *argument) {
  struct spinner spinner = {0};
  int64_t patience = 0;
  while (!done(argument)) {
    if (spinner_again(&spinner))
      continue;
    uint32_t word = atomic_fetch_or_explicit(&event->word, 1, memory_order_seq_cst) | 1;
    for (int polls = 0; polls < POLLS_AFTER_ANNOUNCEMENT; polls++) {
      if (done(argument))
        return;
      processor_relax();
    }
    census_futex_wait_patiently(&event->word, word, &patience);
  }
}

void event_wake_all(struct event *event, uint32_t word) {
  // If this fails, another waker has just done the same.
  if (atomic_compare_exchange_strong_explicit(&event->word, &word, word + 1, memory_order_seq_cst,
                                              memory_order_relaxed))
    futex_wake(&event->word, INT_MAX);
}
