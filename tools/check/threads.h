// What each thread is doing, and which locks it holds.
//
// A thread changes its own record under that record's mutex, which is otherwise free. Whoever
// looks at several records takes them all with threads_freeze.
#pragma once

#include "activity/activity.h"
#include "support/basics.h"

#include <pthread.h>

struct frame {
  enum activity_kind kind;
  const void *code;
  uintptr_t subject;
  // Of an implicit task.
  uintptr_t team;
  unsigned number, team_size;
  uint64_t barriers; // that it has entered
  bool has_joined, has_cancelled;
};

struct held_lock {
  uintptr_t id;
  const void *code;
};

struct thread {
  pthread_mutex_t mutex;
  unsigned number; // as in a dump
  pid_t id;
  ompt_thread_t type;
  bool has_ended;
  uint64_t events; // unchanged while the thread makes no progress
  LIST(struct frame) frames;
  LIST(struct held_lock) held;
};

struct threads {
  struct thread **items;
  size_t count, capacity;
};

// `on_wait` is called as any thread begins to wait.
void threads_attach(void (*on_wait)(void));

const struct threads *threads_freeze(void);
void threads_thaw(void);

// The next three need the threads frozen.
// NULL if the thread is not waiting.
const struct frame *thread_wait(const struct thread *thread);
// Its implicit task in the given team, or its innermost if `team` is 0. NULL if it has none.
struct frame *thread_member(const struct thread *thread, uintptr_t team);
const struct held_lock *thread_holds(const struct thread *thread, uintptr_t lock);

// The code of the parallel construct that the caller is in. False if there is none.
bool threads_find_own_region(const void **code);

// Counts the task constructs with events that are still to be fulfilled. `visit` may be NULL.
size_t threads_visit_events(void (*visit)(const void *code, int64_t count));
