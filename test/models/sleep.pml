// wait/parker.h: a sleeper is woken for each of two conditions that come true in either order.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_FENCE_AFTER_ANNOUNCEMENT | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_FENCE_BEFORE_WAKE | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: invalid end state (at depth

#define THREADS 3
#define PARKER 0
#define CONDITION(waker) (waker)
#define WORDS 3
#include "Inputs/memory.pml"
#include "Inputs/parker.pml"

inline wait_for(word) {
  do
  :: load(word) -> break
  :: else ->
    announce(PARKER);
    if
    :: load(word) -> cancel(PARKER)
    :: else -> sleep(PARKER)
    fi
  od
}

active proctype sleeper() {
  byte me = 0;
  wait_for(CONDITION(1));
  wait_for(CONDITION(2))
}

active [2] proctype waker() {
  byte me = _pid - THREADS;
  store_release(CONDITION(me), 1);
#ifndef NO_FENCE_BEFORE_WAKE
  fence();
#endif
  wake(PARKER)
}
