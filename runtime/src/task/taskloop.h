// Dividing a taskloop's iterations among its tasks, and creating those.
#pragma once

#include "state/team.h"

enum taskloop_clause { TASKLOOP_DEFAULT, TASKLOOP_GRAINSIZE, TASKLOOP_NUM_TASKS };

// What each task is made from. Its data is a copy of the pattern's, with its own bounds.
struct task_pattern {
  uint32_t flags;
  int priority;
  int tool_flags; // for tool_task_declare
  union task_entry entry;
  union task_entry destructor;
  void *data;
  size_t bytes;
  size_t alignment;
  struct task *owner; // a task that holds `data`, destroyed after the last copy; or NULL

  size_t first_word; // where the bounds are, in 8-byte words
  size_t bound_word;
  size_t changeable_begin; // the bytes that a body may write
  size_t changeable_end;
  bool bound_is_inclusive;
  bool starts_with_pointer;           // into the data itself
  void (*copy)(void *to, void *from); // instead of the plain copy; may be NULL
  void (*complete_copy)(void *to, void *from, int32_t is_last); // after it; may be NULL
};

struct taskloop {
  struct task_pattern pattern;
  uint64_t first;
  uint64_t step;
  uint64_t trips;
  enum taskloop_clause clause;
  uint64_t clause_value;
  bool strict;
  bool deferred;      // the `if` clause
  bool is_awaited;    // by a taskgroup that ends right after it
  bool pattern_lasts; // it may be copied on any thread, after taskloop_run has returned
};

void taskloop_run(struct thread *thread, const struct taskloop *loop);
