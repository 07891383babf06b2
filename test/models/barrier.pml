// team/barrier.c with task/tally.h: nobody leaves before everyone has arrived and the task is done,
// all see what was written, and all sleepers are woken. Threads 0 and 1 meet at an inner gate, and
// its last meets thread 2 at the root. Thread 0 has queued a task, which anyone may take.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s CROWDED | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s RELAXED_SETTLE | FileCheck %s --check-prefix=LOSES
// RUN: %S/Inputs/verify %s NO_FENCE_AFTER_ANNOUNCEMENT | FileCheck %s --check-prefix=HANGS
// HOLDS: errors: 0
// LOSES: assertion violated
// HANGS: invalid end state (at depth

#define THREADS 3
#define PARKER(thread) thread
#define INNER 3
#define ROOT 4
#define SETTLED 5
#define RESULT 6
#define WORDS 7
#define GENERATION 4
#include "Inputs/memory.pml"
#include "Inputs/parker.pml"

#ifdef RELAXED_SETTLE
#define SETTLE_ORDER RELAXED
#else
#define SETTLE_ORDER ORDERED
#endif

bool queued = true;
byte owed = 1;
byte arrived;
byte gate_of[THREADS]; // where each has left its parker

inline run_task() {
  store_relaxed(RESULT, 1);
  if
  :: me == 0 -> owed--
  :: else ->
    fetch_add(SETTLE_ORDER, SETTLED, 1, old);
    if :: old == 255 -> wake(PARKER(0)) :: else fi
  fi
}

#ifdef CROWDED
#define OPENS_EARLY true
#define WATCHED(word) (word == INNER -> ROOT : word)
#else
#define OPENS_EARLY false
#define WATCHED(word) word
#endif

#define is_over(word) (load(WATCHED(word)) == (word == SETTLED -> owed : GENERATION))

// Whether a thread at a gate takes the task before it sleeps is left open.
inline wait_at(word) {
  do
  :: is_over(word) -> break
  :: atomic { !is_over(word) && queued -> queued = false }; run_task()
  :: !is_over(word) && !(word == SETTLED && queued) ->
    if
    :: word == SETTLED -> fetch_add(ORDERED, SETTLED, 256 - owed, old); owed = 0
    :: else -> atomic { drained; gate_of[me] = word }
    fi;
    announce(PARKER(me));
    if
    :: is_over(word) -> cancel(PARKER(me))
    :: else -> sleep(PARKER(me))
    fi
  od
}

inline wake_sleepers(gate) {
  for (old : 0 .. THREADS - 1) {
    if :: gate_of[old] == gate -> wake(old) :: else fi
  }
}

active [THREADS] proctype member() {
  byte me = _pid - THREADS, old;
  bool at_root = me == 2;
  if :: me == 0 -> wait_at(SETTLED) :: else fi;
  arrived++;

  if
  :: !at_root -> fetch_add(ORDERED, INNER, 1, old); at_root = old == 1
  :: else
  fi;
  if
  :: at_root ->
    if :: me != 2 && OPENS_EARLY -> fetch_add(ORDERED, INNER, GENERATION - 2, old) :: else fi;
    fetch_add(ORDERED, ROOT, (me == 2 -> 1 : GENERATION - 1), old);
    if
    :: old != 0 -> wake_sleepers(ROOT)
    :: else -> wait_at(ROOT)
    fi;
    if :: me != 2 && !OPENS_EARLY -> fetch_add(ORDERED, INNER, GENERATION - 2, old) :: else fi;
    if :: me != 2 -> wake_sleepers(INNER) :: else fi
  :: else -> wait_at(INNER)
  fi;
  assert(arrived == THREADS && load(RESULT) == 1)
}
