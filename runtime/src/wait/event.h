// An event count, for a waker that does not know who waits. It follows the parker's protocol:
// the waker makes the condition true with a sequentially consistent operation, or follows it with a
// fence, and then notifies.
//
// Bit 0 of the word says that someone sleeps. Notifying adds one, which clears the bit and
// changes the word, so that a thread on its way into the kernel does not sleep.
//
// A waker that cannot afford the fence may miss a waiter that announces itself while the write is
// still on its way. Its waiters therefore poll a little longer, and then sleep with a time limit,
// which hardly ever runs out.
#pragma once

#include "wait/spinner.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct event {
  _Atomic uint32_t word;
};

enum waker {
  WAKER_FENCES,
  WAKER_MAY_MISS,
};

// `awaits_running_thread` is as in wait/policy.h.
void event_wait_slowly(struct event *event, enum waker waker, bool awaits_running_thread,
                       bool (*done)(const void *), const void *argument);
void event_wake_all(struct event *event, uint32_t word);

// Spins, then sleeps, until `done`.
ALWAYS_INLINE void event_wait(struct event *event, enum waker waker, bool (*done)(const void *),
                              const void *argument) {
  for (int polls = 0; !done(argument); polls++) {
    if (polls == POLLS_PER_CLOCK_READ || spinner_shares_cpu) {
      event_wait_slowly(event, waker, false, done, argument);
      return;
    }
    processor_relax();
  }
}

static inline void event_notify(struct event *event) {
  atomic_signal_fence(memory_order_seq_cst); // keeps an unfenced write ahead of the load
  uint32_t word = atomic_load_explicit(&event->word, memory_order_seq_cst);
  if (UNLIKELY(word & 1))
    event_wake_all(event, word);
}
