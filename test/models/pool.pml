// team/pool.c: no worker is in a region of its team and taken by another, and none is lost.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_FENCE_AFTER_RESERVING | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_FENCE_AFTER_TAKING | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: assertion violated

#define THREADS 2
#define RESERVED 0 // both words count workers, without the primary
#define COUNT 1
#define WORDS 2
#include "Inputs/memory.pml"

bool locked;
bool is_staffed[2];
byte in_region;

#define lock() atomic { !locked; locked = true }
#define unlock() atomic { drained; locked = false }

active proctype primary() {
  byte me = 0, round, size, count;
  for (round : 1 .. 3) {
    select (size : 1 .. 2);
    store_relaxed(RESERVED, size);
#ifndef NO_FENCE_AFTER_RESERVING
    fence();
#endif
    if
    :: load(COUNT) < size ->
      lock();
      unlock();
      do
      :: atomic { load(COUNT) < size -> count = load(COUNT) };
        assert(!is_staffed[count]);
        is_staffed[count] = true;
        store_relaxed(COUNT, count + 1)
      :: else -> break
      od
    :: else
    fi;
    atomic { assert(is_staffed[0] && is_staffed[size - 1]); in_region = size };
    in_region = 0;
    store_release(RESERVED, 0)
  }
}

active proctype taker() {
  byte me = 1, round, first, count;
  for (round : 1 .. 3) {
    lock();
    first = load(RESERVED);
    count = load(COUNT);
    if
    :: count > first ->
      store_relaxed(COUNT, count - 1);
#ifndef NO_FENCE_AFTER_TAKING
      fence();
#endif
      if
      :: count > load(RESERVED) ->
        atomic { assert(is_staffed[count - 1] && count > in_region); is_staffed[count - 1] = false }
      :: else -> store_relaxed(COUNT, count)
      fi
    :: else
    fi;
    unlock()
  }
}
