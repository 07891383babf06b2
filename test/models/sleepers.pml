// task/sleepers.h: no member of a group sleeps through a posted task, although an earlier waker may
// be clearing the group's bit. Every step is sequentially consistent, so memory needs no model.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_LOOK_AFTER_CLEARING | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_LAST_LOOK | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: invalid end state (at depth

#define MEMBERS 2

bool is_asleep[MEMBERS], group_bit, is_posted;

active [MEMBERS] proctype member() {
  do
  :: is_posted -> break
  :: else ->
    is_asleep[_pid] = true;
    if :: !group_bit -> group_bit = true :: else fi;
#ifdef NO_LAST_LOOK
    !is_asleep[_pid]
#else
    if :: is_posted -> is_asleep[_pid] = false :: else -> !is_asleep[_pid] fi
#endif
  od
}

inline wake_group() {
  for (number : 0 .. MEMBERS - 1) { is_asleep[number] = false }
}

// It has queued a task that no sleeper takes.
active proctype earlier_waker() {
  byte number;
  if
  :: group_bit ->
    wake_group();
    group_bit = false;
#ifndef NO_LOOK_AFTER_CLEARING
    wake_group()
#endif
  :: else
  fi
}

active proctype poster() {
  byte number;
  is_posted = true;
  if :: group_bit -> group_bit = false; wake_group() :: else fi
}
