// offload/src/device/queue.h, with two queues and a device that does their steps in any order that
// they allow. A deferred batch on queue 0 ends in a light mark. A blocking one on queue 1 follows
// its first step, which has no mark yet, and comes after all of it. Two threads poll at once.
//
// Each completion runs once: after the device has done its steps, after the completion that it
// depends on, and before its ticket is complete. Nobody waits for ever. Locks and release stores
// order all that the threads share, so the model has no store buffers.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s COMPLETION_AFTER_MARK | FileCheck %s --check-prefix=VIOLATES
// RUN: %S/Inputs/verify %s NO_WAIT_FOR_PREDECESSOR | FileCheck %s --check-prefix=VIOLATES
// RUN: %S/Inputs/verify %s NO_SOLE_RETIRER | FileCheck %s --check-prefix=VIOLATES
// RUN: %S/Inputs/verify %s FOLLOW_WITHOUT_MARK | FileCheck %s --check-prefix=HANGS
// RUN: %S/Inputs/verify %s NO_INQUIRY | FileCheck %s --check-prefix=HANGS
// HOLDS: errors: 0
// VIOLATES: assertion violated
// HANGS: invalid end state (at depth

// Each batch is a step and a seal.
#define STEP 1
#define SEAL 2

typedef queue {
  bool submit_lock, retiring;
  byte submitted, marked, retired;
  byte marks, light_marks; // a bit for each sequence
  byte follows;            // a sequence of queue 0 that the device must pass first
  byte done, passed, reached; // the device's: its last step, its last mark, and the last one seen
  byte listed;             // the sequence of the completion in the list, or 0
  byte runs                // of that completion
};
queue queues[2];
bool taken[2]; // a thread holds the completion, and has yet to run it

#define Q queues[q]
#define has_mark_pending(q) (queues[q].marked > queues[q].retired)
#define is_held_back(q) (q == 1 && queues[1].listed && queues[0].retired < SEAL)
#ifdef NO_INQUIRY
#define news(q) queues[q].reached
#else
#define news(q) queues[q].passed
#endif
// Polling in vain changes nothing, so a thread polls only if that might get somewhere.
#define is_worth_polling(q) (!queues[q].retiring && has_mark_pending(q) && \
  news(q) > queues[q].retired && !(is_held_back(q) && queues[q].retired >= SEAL - 1))

inline lock(q) { atomic { !Q.submit_lock; Q.submit_lock = true } }

inline mark(q, is_light) {
  d_step {
    Q.marks = Q.marks | 1 << Q.submitted;
    Q.light_marks = Q.light_marks | is_light << Q.submitted
  };
  Q.marked = Q.submitted
}

// queue_add_completion. One that comes too late would only be finished, and never run.
inline add_completion(q) { d_step { assert(Q.retired < SEAL); Q.listed = SEAL } }

inline seal(q, is_light) {
  lock(q);
  Q.submitted = SEAL;
#ifdef COMPLETION_AFTER_MARK
  mark(q, is_light);
  add_completion(q);
#else
  add_completion(q);
  mark(q, is_light);
#endif
  Q.submit_lock = false
}

inline retire_through(q, sequence) {
  d_step {
    if :: Q.retired < sequence -> Q.retired = sequence :: else fi;
    assert(Q.retired < SEAL || Q.runs == 1 || (!Q.listed && !taken[q]))
  }
}

#ifdef NO_SOLE_RETIRER
#define begin_poll(q) skip
#else
#define begin_poll(q) queues[q].retiring = true
#endif

inline poll(q) {
  d_step { Q.reached = news(q); reached = Q.reached };
  do
  :: atomic { // take_due
      if
      :: !Q.listed || Q.listed > reached -> retire_through(q, reached)
#ifndef NO_WAIT_FOR_PREDECESSOR
      :: Q.listed && Q.listed <= reached && is_held_back(q) -> retire_through(q, SEAL - 1)
#endif
      :: else -> due = true; taken[q] = true; Q.listed = 0
      fi
    };
    if :: !due -> break :: else fi;
    atomic {
      assert(Q.done == SEAL && Q.runs == 0 && (q == 0 || queues[0].runs == 1));
      Q.runs++;
      taken[q] = false;
      due = false
    };
    retire_through(q, SEAL)
  od;
  atomic { reached = 0; Q.retiring = false }
}

active [2] proctype device() {
  byte q = _pid;
end:
  do
  :: d_step { Q.done < Q.submitted && queues[0].passed >= Q.follows; Q.done++ }
  :: d_step { // the next mark, which a load shows only if it is not light
      (Q.marks & ((2 << Q.done) - 1)) >> (Q.passed + 1);
      do :: Q.passed++; if :: Q.marks >> Q.passed & 1 -> break :: else fi od;
      if :: !(Q.light_marks >> Q.passed & 1) -> Q.reached = Q.passed :: else fi
    }
  od
}

active proctype deferrer() {
  byte q = 0, reached;
  bool due;
  lock(q);
  Q.submitted = STEP;
  Q.submit_lock = false;
  // It may be parked here, until the other batch's first step is done.
  if :: true -> queues[1].done >= STEP :: true fi;
  seal(q, true);
  // Then it is the watcher, for as long as anything is outstanding.
  do
  :: queues[0].retired == SEAL -> break
  :: atomic { is_worth_polling(0); q = 0; begin_poll(q) }; poll(q)
  :: atomic { is_worth_polling(1); q = 1; begin_poll(q) }; poll(q)
  od
}

active proctype waiter() {
  byte q = 0, reached;
  bool due;
  Q.submitted >= STEP;
#ifndef FOLLOW_WITHOUT_MARK
  if // ticket_mark
  :: Q.marked < STEP ->
    lock(q);
    if :: Q.marked < STEP -> mark(q, false) :: else fi;
    Q.submit_lock = false
  :: else
  fi;
#endif
  q = 1;
  lock(q);
  d_step { Q.follows = STEP; Q.submitted = STEP };
  Q.submit_lock = false;
  seal(q, false);
  do
  :: queues[1].retired == SEAL -> break
  :: atomic { is_worth_polling(0); q = 0; begin_poll(q) }; poll(q)
  :: atomic { is_worth_polling(1); q = 1; begin_poll(q) }; poll(q)
  od;
  assert(queues[0].runs == 1 && queues[1].runs == 1)
}
