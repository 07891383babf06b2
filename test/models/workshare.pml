// loop/workshare.h: a word is zero when its construct begins, and is not zeroed while in use. Each
// thread adds to thread 0's word in every construct, with no barrier between them.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_RELEASE_ON_ENTRY | FileCheck %s --check-prefix=LOSES
// RUN: %S/Inputs/verify %s SHORT_RING | FileCheck %s --check-prefix=LOSES
// HOLDS: errors: 0
// LOSES: assertion violated

#define THREADS 2
#define CONSTRUCTS 8
#define LEAD 2
#ifdef SHORT_RING
#define RING (2 * LEAD)
#else
#define RING (2 * LEAD + 1)
#endif
#define ENTERED(thread) (RING + (thread))
#define WORDS (RING + THREADS)
#include "Inputs/memory.pml"

byte additions[CONSTRUCTS + 1];

active [THREADS] proctype member() {
  byte me = _pid - THREADS, construct, found;
  for (construct : 1 .. CONSTRUCTS) {
    load(ENTERED(1 - me)) + LEAD >= construct;
    if :: me == 0 -> store_relaxed((construct + LEAD) % RING, 0) :: else fi;
#ifdef NO_RELEASE_ON_ENTRY
    store_relaxed(ENTERED(me), construct);
#else
    store_release(ENTERED(me), construct);
#endif
    atomic {
      fetch_add(RELAXED, construct % RING, 1, found);
      assert(found == additions[construct]);
      additions[construct]++
    }
  }
}
