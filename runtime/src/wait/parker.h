// One futex word for all the reasons for which a given thread can be woken.
//
// Sleeper: parker_announce; look at the condition again; then parker_cancel or parker_sleep.
// Waker:   make the condition true; parker_wake.
//
// The announcement ends in a full fence, and the waker must make the condition true with a
// sequentially consistent operation or follow it with a fence. So either the sleeper sees the
// condition, or the waker sees the announcement. A wake-up that is not needed is harmless, and
// parkers are never freed, so a waker may be arbitrarily late.
#pragma once

#include "base/compiler.h"
#include "os/futex.h"

#include <stdbool.h>

enum { PARKER_AWAKE, PARKER_ANNOUNCED };

struct parker {
  _Atomic uint32_t state;
};

void parker_announce(struct parker *parker);
// Returns whether this call ended the announcement.
bool parker_cancel(struct parker *parker);
void parker_sleep(struct parker *parker, int64_t deadline);
void parker_wake_announced(struct parker *parker);

static inline bool parker_is_asleep(const struct parker *parker) {
  return atomic_load_explicit(&parker->state, memory_order_seq_cst) == PARKER_ANNOUNCED;
}

static inline void parker_wake(struct parker *parker) {
  if (UNLIKELY(parker_is_asleep(parker)))
    parker_wake_announced(parker);
}

// Spins, then sleeps, until `done`. `awaits_team` is as in a spinner.
void parker_wait(struct parker *parker, bool (*done)(const void *), const void *argument,
                 bool awaits_team);
