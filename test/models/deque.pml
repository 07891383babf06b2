// base/deque.h: every item is taken exactly once, and its taker sees what was put in it.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_FENCE_IN_POP | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_RELEASE_IN_PUSH | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: assertion violated

#define THREADS 3
#define ITEMS 3
#define TOP 0
#define BOTTOM 1
#define SLOT(position) (2 + (position) % 2)
#define WORDS 4
#include "Inputs/memory.pml"

byte taken[ITEMS + 1];
byte finished;

inline take(item) {
  d_step { assert(item > 0); taken[item]++; assert(taken[item] == 1); item = 0 }
}

// The ring has two slots, so they are reused.
inline push(new_item) {
  bottom = load(BOTTOM);
  bottom - load(TOP) < 2;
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
  :: bottom <= load(TOP)
  :: else ->
    store_release(BOTTOM, bottom - 1);
#ifndef NO_FENCE_IN_POP
    fence();
#endif
    top = load(TOP);
    item = load(SLOT(bottom - 1));
    if
    :: top < bottom - 1 -> take(item)
    :: top == bottom - 1 ->
      compare_and_swap(ORDERED, TOP, top, top + 1, won);
      if :: won -> take(item) :: else fi;
      store_release(BOTTOM, bottom)
    :: else -> store_release(BOTTOM, bottom)
    fi
  fi
}

active proctype owner() {
  byte me = 0, top, bottom, item;
  bool won;
  push(1); push(2); pop(); push(3); pop(); pop();
  finished == 2;
  assert(taken[1] && taken[2] && taken[3])
}

active [2] proctype thief() {
  byte me = _pid - THREADS, top, item;
  bool won;
  top = load(TOP);
  if
  :: top < load(BOTTOM) ->
    item = load(SLOT(top));
    compare_and_swap(ORDERED, TOP, top, top + 1, won);
    if :: won -> take(item) :: else fi
  :: else
  fi;
  finished++
}
