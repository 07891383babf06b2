// wait/mutex.h: exclusion, and no sleeper forgotten although unlocking is a plain store.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_RELEASE_IN_UNLOCK | FileCheck %s --check-prefix=LOSES
// RUN: %S/Inputs/verify %s NO_TIME_LIMIT | FileCheck %s --check-prefix=HANGS
// HOLDS: errors: 0
// LOSES: assertion violated
// HANGS: invalid end state (at depth

#define THREADS 3
#define STATE 0
#define COUNTER 1
#define WORDS 2
#define FREE 0
#define HELD 1
#define CONTENDED 2
#include "Inputs/memory.pml"

bool asleep[THREADS];
byte entries;

inline futex_wake_one() {
  atomic {
    drained;
    if
    :: asleep[0] -> asleep[0] = false
    :: asleep[1] -> asleep[1] = false
    :: asleep[2] -> asleep[2] = false
    :: else
    fi
  }
}

active [THREADS] proctype user() {
  byte me = _pid - THREADS, found;
  bool won, limited;
  compare_and_swap(RELAXED, STATE, FREE, HELD, won);
  do
  :: won -> break
  :: else ->
    exchange(RELAXED, STATE, CONTENDED, found);
    won = found == FREE;
#ifndef NO_TIME_LIMIT
    limited = limited || found == HELD;
#endif
    asleep[me] = !won && memory[STATE] == CONTENDED;
    // The time limit runs out only when nothing else can happen.
    atomic { !asleep[me] || (limited && timeout); asleep[me] = false }
  od;

  atomic { assert(load(COUNTER) == entries); entries++ };
  store_relaxed(COUNTER, entries);

  found = load(STATE);
#ifdef NO_RELEASE_IN_UNLOCK
  store_relaxed(STATE, FREE);
#else
  store_release(STATE, FREE);
#endif
  if :: found == CONTENDED -> futex_wake_one() :: else fi
}
