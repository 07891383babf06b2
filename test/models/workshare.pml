// loop/workshare.h: a word of a ring is zero when its construct begins, and is not zeroed while in
// use. Each thread adds to thread 0's word in every construct. Between two barriers come up to LEAD
// constructs, with nothing to order them.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s LONG_RUN | FileCheck %s --check-prefix=LOSES
// RUN: %S/Inputs/verify %s SHORT_RING | FileCheck %s --check-prefix=LOSES
// HOLDS: errors: 0
// LOSES: assertion violated

#define THREADS 2
#define CONSTRUCTS 8
#define LEAD 2
#ifdef SHORT_RING
#define RING (2 * LEAD - 1)
#else
#define RING (2 * LEAD)
#endif
#ifdef LONG_RUN
#define LONGEST_RUN (LEAD + 1)
#else
#define LONGEST_RUN LEAD
#endif
#define WORDS RING
#include "Inputs/memory.pml"

byte additions[CONSTRUCTS + 1], arrivals[CONSTRUCTS + 1];
bool has_barrier[CONSTRUCTS + 1];

active [THREADS] proctype member() {
  byte me = _pid - THREADS, construct, found, run_length;
  for (construct : 1 .. CONSTRUCTS) {
    if :: me == 0 -> store_relaxed((construct + LEAD) % RING, 0) :: else fi;
    atomic {
      fetch_add(RELAXED, construct % RING, 1, found);
      assert(found == additions[construct]);
      additions[construct]++;
      run_length++;
      // The first to come chooses whether the program has a barrier here.
      if
      :: found == 0 -> has_barrier[construct] = true
      :: found != 0 || run_length < LONGEST_RUN
      fi
    }
    if
    :: has_barrier[construct] ->
       atomic { fence(); arrivals[construct]++; run_length = 0 }
       arrivals[construct] == THREADS
    :: else
    fi
  }
}
