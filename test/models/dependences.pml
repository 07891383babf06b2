// task/graph.c: a creator adds two edges while both predecessors complete. The successor runs
// exactly once, after both, and sees what they and its creator wrote.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s RELAXED_CLOSE | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s RELAXED_PUSH | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: assertion violated

#define THREADS 3
#define BLOCKERS 0
#define STACK(predecessor) (predecessor)
#define OUTPUT(thread) (3 + (thread))
#define WORDS 6
#define EMPTY 0
#define EDGE 1
#define CLOSED 2
#include "Inputs/memory.pml"

#ifdef RELAXED_CLOSE
#define CLOSE_ORDER RELAXED
#else
#define CLOSE_ORDER ORDERED
#endif
#ifdef RELAXED_PUSH
#define PUSH_ORDER RELAXED
#else
#define PUSH_ORDER ORDERED
#endif

byte runs, finished;

inline unblock(edges) {
  fetch_add(ORDERED, BLOCKERS, 256 - edges, old);
  assert(old >= edges);
  if
  :: old == edges -> assert(load(OUTPUT(0)) && load(OUTPUT(1)) && load(OUTPUT(2))); runs++
  :: else
  fi
}

active proctype creator() {
  byte me = 0, old, met = 1, predecessor;
  bool pushed;
  store_relaxed(OUTPUT(me), 1);
  store_relaxed(BLOCKERS, 3);
  for (predecessor : 1 .. 2) {
    compare_and_swap(PUSH_ORDER, STACK(predecessor), EMPTY, EDGE, pushed);
    met = met + !pushed
  }
  unblock(met);
  finished == 2;
  assert(runs == 1)
}

active [2] proctype predecessor_task() {
  byte me = _pid - THREADS, old;
  store_relaxed(OUTPUT(me), 1);
  exchange(CLOSE_ORDER, STACK(me), CLOSED, old);
  if :: old == EDGE -> unblock(1) :: else fi;
  finished++
}
