// Task reductions that the runtime manages, as clang and flang expect.
#pragma once

#include "state/team.h"

// See task/reduction_length.h.
struct hidden_length {
  bool is_found;
  size_t word; // in the module's thread-local storage
  uint64_t value;
};

struct task_reduction_item {
  void *shared;   // receives the result, and names the item
  void *original; // what the initialiser may read
  size_t bytes;
  void (*initialise)(void *copy, void *original); // NULL for zeroes
  void (*finalise)(void *copy);                   // may be NULL
  void (*combine)(void *into, void *from);
  atomic_bool needs_length; // until a task has looked for it
  struct hidden_length length;
};

// Makes room for `count` items in the current taskgroup, for the caller to fill in.
struct task_reduction_item *task_reductions_begin(struct thread *thread, size_t count);

// This thread's copy of an item of `group` or of a group around it. `item` is the shared variable
// or any thread's copy. NULL if there is no such item.
void *task_reductions_copy(const struct thread *thread, const struct taskgroup *group, void *item);

// Combines the copies, and frees everything.
void task_reductions_finish(struct task_reductions *reductions);
