#include "wait/parker.h"

#include "os/clock.h"
#include "wait/census.h"
#include "wait/neighbours.h"
#include "wait/spinner.h"

void parker_announce(struct parker *parker) {
  census_add(-1);
  atomic_store_explicit(&parker->state, PARKER_ANNOUNCED, memory_order_relaxed);
  // Pairs with whatever orders the waker's write before parker_is_asleep.
  atomic_thread_fence(memory_order_seq_cst);
}

// Whoever ends the announcement counts the thread, so its CPU is taken before it gets to run.
bool parker_cancel(struct parker *parker) {
  if (atomic_exchange_explicit(&parker->state, PARKER_AWAKE, memory_order_seq_cst) == PARKER_AWAKE)
    return false;
  census_add(1);
  return true;
}

void parker_sleep(struct parker *parker, int64_t deadline) {
  bool entered = census_enter_sight();
  census_offer_cpu();
  while (parker_is_asleep(parker)) {
    futex_wait(&parker->state, PARKER_ANNOUNCED, deadline);
    if (deadline != NO_DEADLINE && clock_nanoseconds() >= deadline)
      parker_cancel(parker);
  }
  census_leave_sight(entered);
  spinner_note_sleep();
}

void parker_wake_announced(struct parker *parker) {
  if (!parker_cancel(parker))
    return;
  neighbours_note_presence();
  futex_wake(&parker->state, 1);
}

void parker_wait(struct parker *parker, bool (*done)(const void *), const void *argument,
                 bool awaits_team) {
  struct spinner spinner = {.awaits_team = awaits_team};
  while (!done(argument)) {
    if (spinner_again(&spinner))
      continue;
    parker_announce(parker);
    if (done(argument))
      parker_cancel(parker);
    else
      parker_sleep(parker, NO_DEADLINE);
  }
}
