// base/deque.h: every item is taken exactly once, and its taker sees what was put in it.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_FENCE_IN_POP | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_RELEASE_IN_PUSH | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_MARK_IN_POP | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: assertion violated

#define THREADS 3
#define ITEMS 4
#define BATCH 2
#define TOP 0
#define BOTTOM 1
#define SLOT(position) (2 + (position) % 3)
#define WORDS 5
#include "Inputs/memory.pml"

byte taken[ITEMS + 1];
byte finished;

inline take(item) {
  d_step { assert(item > 0); taken[item]++; assert(taken[item] == 1); item = 0 }
}

// The ring has three slots, so they are reused.
inline push(new_item) {
  bottom = load(BOTTOM);
  bottom - load(TOP) / 2 < 3;
  store_relaxed(SLOT(bottom), new_item);
#ifdef NO_RELEASE_IN_PUSH
  store_relaxed(BOTTOM, bottom + 1)
#else
  store_release(BOTTOM, bottom + 1)
#endif
}

inline pop() {
  bottom = load(BOTTOM);
  if
  :: bottom <= load(TOP) / 2
  :: else ->
    store_release(BOTTOM, bottom - 1);
#ifndef NO_FENCE_IN_POP
    fence();
#endif
    top = load(TOP);
    item = load(SLOT(bottom - 1));
    if
    :: top / 2 < bottom - 1 ->
#ifndef NO_MARK_IN_POP
      if
      :: bottom - 1 - top / 2 == BATCH -> fetch_add(ORDERED, TOP, 1 - load(TOP) % 2, top)
      :: else
      fi;
#endif
      take(item)
    :: top / 2 == bottom - 1 ->
      compare_and_swap(ORDERED, TOP, top, top / 2 * 2 + 2, won);
      if :: won -> take(item) :: else fi;
      store_release(BOTTOM, bottom)
    :: else -> store_release(BOTTOM, bottom)
    fi
  fi
}

active proctype owner() {
  byte me = 0, top, bottom, item;
  bool won;
  push(1); push(2); push(3); pop(); pop(); push(4); pop(); pop();
  finished == 2;
  assert(taken[1] && taken[2] && taken[3] && taken[4])
}

active [2] proctype thief() {
  byte me = _pid - THREADS, top, bottom, item, second;
  bool won;
  top = load(TOP);
  bottom = load(BOTTOM);
  if
  :: top / 2 < bottom ->
    item = load(SLOT(top / 2));
    compare_and_swap(ORDERED, TOP, top, top / 2 * 2 + 2, won);
    if :: won -> take(item) :: else fi
  :: top / 2 + BATCH < bottom && top % 2 == 0 ->
    item = load(SLOT(top / 2));
    second = load(SLOT(top / 2 + 1));
    compare_and_swap(ORDERED, TOP, top, top + 2 * BATCH, won);
    if :: won -> take(item); take(second) :: else fi
  :: else
  fi;
  finished++
}
