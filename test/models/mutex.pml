// wait/mutex.h: exclusion, no sleeper forgotten although unlocking is a plain store, and no lock
// left handed over to nobody. A waiter never takes an unclaimed lock here, so none has to.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_RELEASE_IN_UNLOCK | FileCheck %s --check-prefix=LOSES
// RUN: %S/Inputs/verify %s NO_TIME_LIMIT | FileCheck %s --check-prefix=HANGS
// RUN: %S/Inputs/verify %s TAKER_KEEPS_REQUEST | FileCheck %s --check-prefix=LOSES
// HOLDS: errors: 0
// LOSES: assertion violated
// HANGS: invalid end state (at depth

#define THREADS 3
#define STATE 0
#define COUNTER 1
#define WORDS 2
#define FREE 0
#define HELD 1
#define SLEEPERS 2
#define HAND_OVER 4
#include "Inputs/memory.pml"

#ifdef TAKER_KEEPS_REQUEST
#define KEPT (SLEEPERS | HAND_OVER)
#else
#define KEPT SLEEPERS
#endif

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
  byte me = _pid - THREADS, found, state;
  bool won, sleeps, limited, asked, slept;
  compare_and_swap(RELAXED, STATE, FREE, HELD, won);
  do
  :: won -> break
  :: else ->
    // A failed compare-and-swap changes nothing, so it is one step with the load before it.
    atomic {
      found = memory[STATE];
      won = !(found & HELD) && (found == FREE || asked || slept);
      asked = asked || found & HELD;
      if
      :: won -> state = HELD | (found & KEPT) | (slept -> SLEEPERS : 0)
      :: !won -> state = found | HAND_OVER
      :: !won ->
        state = found | HAND_OVER | SLEEPERS;
#ifndef NO_TIME_LIMIT
        limited = limited || !(found & SLEEPERS);
#endif
        sleeps = true
      fi;
      memory[STATE] = state;
      found = 0
    };
    if
    :: sleeps ->
      atomic { asleep[me] = memory[STATE] == state; sleeps = false; slept = true; state = 0 };
      // The time limit runs out only when nothing else can happen.
      atomic { !asleep[me] || (limited && timeout); asleep[me] = false }
    :: else -> state = 0
    fi
  od;

  atomic { assert(load(COUNTER) == entries); entries++; limited = false; asked = false; slept = false };
  store_relaxed(COUNTER, entries);

  atomic { found = load(STATE); assert(entries < THREADS || !(found & HAND_OVER)) };
#ifdef NO_RELEASE_IN_UNLOCK
  store_relaxed(STATE, found & HAND_OVER);
#else
  store_release(STATE, found & HAND_OVER);
#endif
  if :: found & SLEEPERS -> futex_wake_one() :: else fi
}
