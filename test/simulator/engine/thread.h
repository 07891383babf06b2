// A simulated thread. All of them are fibres on one real thread, so the simulator needs no locks.
#pragma once

#include "machine.h"

#include <stddef.h>

enum thread_state {
  THREAD_ON_CORE,
  THREAD_QUEUED,  // for its core
  THREAD_BLOCKED, // on an address, as in a futex
  THREAD_ENDED,
};

enum { MAX_KEYS = 16, MAX_THREAD_LOCALS = 64, SIZE_CLASSES = 256 };

struct thread {
  picoseconds now;      // the thread's own clock
  picoseconds check_at; // until then it runs on without a look at the others
  int core;
  int writer_mark; // see struct line

  // caches.c
  picoseconds stores_done;
  picoseconds loads_done;
  picoseconds overlap_ends; // NEVER unless a load is under way
  bool has_just_paused;

  // spins.c
  picoseconds idle_since; // 0 unless it spins with nothing changing
  int pauses_since_clock;
  bool skips_spin;

  // timeline.c
  int position; // in the timeline, or 0
  void *stack_pointer;
  int saved_errno;

  // kernel.c
  int number;
  enum thread_state state;
  picoseconds resumed_at;
  bool is_dozing;
  bool timed_out;
  const void *blocked_on;
  struct thread *next; // in its core's queue, or among the blocked
  struct core_set allowed;

  // pthreads.c
  void *(*main)(void *);
  void *argument; // and then the result
  char *stack;
  size_t stack_bytes;
  void *key_values[MAX_KEYS];
  void *thread_locals[MAX_THREAD_LOCALS];

  // heap.c
  char *chunk, *chunk_end;
  void *free_blocks[SIZE_CLASSES];
};

extern struct thread *running;
extern struct thread threads[MAX_THREADS];
extern int thread_count; // of records that have ever been used
