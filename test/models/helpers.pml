// task/helpers.c with one helper, the hardest case: two items are done although the helper is
// started, goes to sleep and is stopped at any moment in between.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s UNORDERED_QUEUEING | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_FENCE_AFTER_ANNOUNCEMENT | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: invalid end state (at depth

#define THREADS 3
#define PARKER 0
#define QUEUED 1
#define SEARCHERS 2
#define STATE 3
#define SHOULD_END 4
#define WORDS 5
#define ABSENT 0
#define STARTING 1
#define AWAKE 2
#define ASLEEP 3
#define ENDED 4
#define ITEMS 2
#include "Inputs/memory.pml"
#include "Inputs/parker.pml"

#define store(word, stored) atomic { drained; memory[word] = stored }
#define add_searchers(change) atomic { drained; memory[SEARCHERS] = memory[SEARCHERS] + (change) }
#define has_work (load(QUEUED) > done)

byte done;
bool thread_exists;

inline recruit() {
  do
  :: load(SEARCHERS) > 0 -> break
  :: else ->
    if :: has_work :: else -> break fi;
    seen = load(STATE);
    if :: seen == ASLEEP || seen == ABSENT :: else -> break fi;
    add_searchers(1);
    compare_and_swap(ORDERED, STATE, seen, (seen == ASLEEP -> AWAKE : STARTING), won);
    if
    :: won && seen == ASLEEP -> wake(PARKER); break
    :: won && seen == ABSENT -> thread_exists = true; store(STATE, AWAKE); break
    :: else -> add_searchers(-1)
    fi
  od;
  atomic { seen = 0; won = false }
}

active proctype submitter() {
  byte me = 0, item, seen;
  bool won;
  for (item : 1 .. ITEMS) {
#ifdef UNORDERED_QUEUEING
    store_release(QUEUED, item);
#else
    store(QUEUED, item);
#endif
    recruit()
  }
  done == ITEMS
}

active proctype helper() {
  byte me = 1, seen;
  bool won;
end_absent:
  thread_exists && memory[STATE] != STARTING;
search:
  do
  :: has_work -> done++; add_searchers(-1); recruit(); add_searchers(1)
  :: else -> break
  od;
  store(STATE, ASLEEP);
  add_searchers(-1);
  do
  :: announce(PARKER);
    seen = has_work;
    if
    :: seen && load(SEARCHERS) == 0 ->
      add_searchers(1);
      compare_and_swap(ORDERED, STATE, ASLEEP, AWAKE, won);
      if :: !won -> add_searchers(-1) :: else fi
    :: else ->
      if
      :: load(SHOULD_END) ->
        compare_and_swap(ORDERED, STATE, ASLEEP, ENDED, won);
        if
        :: won ->
          exchange(ORDERED, SHOULD_END, 0, seen);
          if :: seen -> cancel(PARKER); thread_exists = false; goto end_absent :: else fi;
          add_searchers(1);
          store(STATE, AWAKE)
        :: else
        fi
      :: else
      fi
    fi;
    if
    :: load(STATE) == AWAKE -> cancel(PARKER); goto search
    :: else ->
end_asleep:
      sleep(PARKER)
    fi
  od
}

// It may give up waiting at any moment.
active proctype stopper() {
  byte me = 2, seen;
  bool won;
  seen = load(STATE);
  if
  :: seen == AWAKE || seen == ASLEEP ->
    store(SHOULD_END, 1);
    wake(PARKER);
    if
    :: !thread_exists -> seen = 0
    :: exchange(ORDERED, SHOULD_END, 0, seen)
    fi;
    if :: !seen -> !thread_exists; store(STATE, ABSENT) :: else fi
  :: else
  fi;
  recruit()
}
