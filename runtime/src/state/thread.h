// The record of a thread. Records are recycled and never freed, so tasks may outlive the thread
// that made them and a late wake-up is harmless.
#pragma once

#include "base/slab.h"
#include "os/thread_local.h"
#include "settings/icvs.h"
#include "state/gtid.h"
#include "wait/parker.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>

// Clauses of the next parallel or teams construct. All zero asks for the defaults.
struct fork_clauses {
  int32_t team_size;
  enum proc_bind proc_bind;
  int32_t league_size;
  int32_t thread_limit;
  bool is_from_clang;   // binding and floating-point modes then follow libomp, and not libgomp
  bool strict;          // a smaller team is an error
  bool strict_is_fatal; // rather than a warning
  const char *strict_message;
  int32_t *nested_sizes; // the rest of a num_threads list, ending in 0; the region frees it
};

// The untied task that a thread has taken from a queue most recently, and not left yet.
struct untied_start {
  const struct task *task;
  struct task *constraint; // whose descendants the thread was allowed to start then; NULL for any
};

struct thread {
  // Only this thread uses these.
  struct task *task;
  struct member *member; // of the innermost team
  struct gtid gtid;
  bool is_initial; // the program created it
  bool is_first;   // to use the runtime, so it has the threadprivate originals
  bool is_free_agent;
  int bound_place;              // -1 if the runtime has not bound it
  struct team *spare_teams;     // hot teams that it leads, the outermost first
  struct team *spare_solos;     // teams of one
  struct fork_clauses clauses;  // clang passes them in calls of their own
  struct task *newest_detached; // created, and not yet submitted
  uint64_t task_serial;
  uint64_t dependent_task_end; // of the latest that it took from a queue, by processor_ticks
  uint32_t deferred_creations;
  uint32_t spare_holds;       // see team/nest_lock.c
  uint32_t locks_held;        // the program's, with critical regions
  int64_t steal_credit;       // in processor_ticks
  bool has_switched_at_yield; // to a task that is no descendant; see task/yield.h
  struct untied_start untied;
  uint32_t random; // the state of its random numbers
  void **threadprivates;
  size_t threadprivate_count;
  struct task **predecessors; // room to gather those of a new task
  size_t predecessor_capacity;

  // The thread that starts it, team/pool.c and thread.c use these.
  pthread_t handle;
  bool has_new_leader;         // it has yet to take over that leader's signals and float mode
  uint64_t leaders_float_mode; // which it would have inherited if the leader had created it
  void *(*main)(void *argument);
  void *argument;
  sigset_t signals;      // the mask of its creator, or of its latest leader
  _Atomic uint32_t fate; // whether `main` has returned, and what the thread does then
  uint64_t cpus_hash;    // of the CPU mask that it has from its leader
  uint64_t idle_phase;   // its team's phase when the pool last looked for idle workers
  _Atomic pid_t late_id; // see team/late_thread.h
  struct thread *next_free;
  struct thread *next_record;

  OWN_LINE struct parker parker;
  // For the tasks that this thread creates.
  OWN_LINE _Atomic int held_tasks; // how many libomptarget has yet to complete
  struct slab small_tasks;
  struct slab large_tasks;
  struct slab taskgroups;
  struct slab device_works;
};

// NULL on a thread that the runtime has not met; see thread_current.
DECLARE_HOT_THREAD_LOCAL(struct thread *, thread_self);
#define thread_self HOT_THREAD_LOCAL(thread_self)

// A signal handler may use thread_self at any moment, so its member and task must be valid.
static inline void thread_set_self(struct thread *thread) {
  assert(!thread || (thread->member && thread->task));
  atomic_signal_fence(memory_order_seq_cst);
  thread_self = thread;
  atomic_signal_fence(memory_order_seq_cst);
}

// The `main` of thread_start calls this first. Its signals are blocked until then.
void thread_begin_self(struct thread *thread);
// The system thread is about to end, and has done with its record.
void thread_end_self(void);
bool thread_self_is_ending(void);

// A record for a thread that is not a helper.
struct thread *thread_acquire(void);
void thread_release(struct thread *thread);
struct thread *thread_create_record(struct gtid gtid);
// All records, in use or not, through next_record.
struct thread *thread_records(void);

// Starts `main` on a new system thread, with the stack size of the settings, and counts it as
// awake. Returns 0 or an errno value.
int thread_start(struct thread *thread, void *(*main)(void *), void *argument);

// Waits for a thread whose `main` is to return. False if it has not by `deadline`.
bool thread_join(struct thread *thread, int64_t deadline);
// Whether any `main` is yet to return.
bool thread_any_started(void);

// The process has begun to exit, and thread-local destructors could find the program's static
// objects gone. So from now on a thread whose `main` returns sleeps for good instead of ending.
void thread_note_exit(void);
bool thread_exit_has_begun(void);

// In the child of a fork.
void thread_forget_others(void);
