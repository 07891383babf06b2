// The jobs of one call spin on each other's flags, so each needs a thread of its own.
//
// Each also needs a slot of its own: the number that selects its scratch buffer and its status word
// in the library. Numbering the jobs from 0 gives wrong results as soon as two threads call BLAS.
//
//   0 to own - 1        Those of the library's own threads. LU factorisation ignores the callback,
//                       and may use them at any moment.
//   `own` below `last`  Ours. A call waits until it can take one for each job but its first, so as
//                       many jobs run at once as on the library's own threads.
//   last                Shared by the first jobs of all calls, which bring their own buffers.
//
// A call that cannot have such slots, or a full team, runs on the library's own threads.
#include "blas_jobs.h"

#include "runtime.h"
#include "support/basics.h"
#include "support/module.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

struct blas_jobs {
  struct blas_interface interface;
  struct module module;
  struct blas_jobs *next;
  pthread_mutex_t lock; // for the rest
  pthread_cond_t slots_returned;
  int taken_count;
  bool is_taken[]; // by slot
};

struct call {
  struct blas_jobs *library;
  blas_job_runner *run;
  int count;
  size_t job_size;
  char *jobs;
  int data;
  int *slots;
  bool has_run;
};

static struct blas_jobs *_Atomic libraries;
static _Thread_local bool is_in_job;

// OpenBLAS frees every slot's buffer before a fork. Calls are the readers, and a fork the writer.
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local int fork_handlers_entered;

static void before_fork(void) {
  if (fork_handlers_entered++ == 0)
    pthread_rwlock_wrlock(&fork_lock);
}

static void after_fork_in_parent(void) {
  if (--fork_handlers_entered == 0)
    pthread_rwlock_unlock(&fork_lock);
}

static void after_fork_in_child(void) {
  fork_handlers_entered = 0;
  fork_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static int last_slot(const struct blas_jobs *library) { return library->interface.slot_count - 1; }

// How many slots are ours: as many as the library has threads, or none.
static int our_slot_count(const struct blas_jobs *library) {
  int own = *library->interface.thread_count - 1;
  return 2 * own <= last_slot(library) ? own : 0;
}

bool blas_jobs_have_slots(const struct blas_jobs *library) {
  return *library->interface.thread_count <= 1 || our_slot_count(library) > 0;
}

// The highest free ones, so that the same buffers are used again.
static void take_slots(struct call *call, int ours) {
  struct blas_jobs *library = call->library;
  pthread_mutex_lock(&library->lock);
  while (library->taken_count + call->count - 1 > ours)
    pthread_cond_wait(&library->slots_returned, &library->lock);
  library->taken_count += call->count - 1;
  call->slots[0] = last_slot(library);
  for (int job = 1, slot = last_slot(library) - 1; job < call->count; slot--) {
    assert(slot >= last_slot(library) - ours);
    if (!library->is_taken[slot])
      call->slots[job++] = slot;
    library->is_taken[slot] = true;
  }
  pthread_mutex_unlock(&library->lock);
}

static void return_slots(const struct call *call) {
  struct blas_jobs *library = call->library;
  pthread_mutex_lock(&library->lock);
  for (int job = 1; job < call->count; job++)
    library->is_taken[call->slots[job]] = false;
  library->taken_count -= call->count - 1;
  pthread_mutex_unlock(&library->lock);
  pthread_cond_broadcast(&library->slots_returned);
}

// Profiles and traces show this function's name.
static void openblas_jobs(void *argument) {
  struct call *call = argument;
  int number = runtime.omp_get_thread_num();
  if (runtime.omp_get_num_threads() < call->count)
    return;
  is_in_job = true;
  call->run(call->slots[number], call->jobs + number * call->job_size, call->data);
  is_in_job = false;
  if (number == 0)
    call->has_run = true;
}

// Even inside a region, where the team would have one thread by default.
static void fork_team(struct call *call) {
  int levels = runtime.omp_get_max_active_levels();
  int dynamic = runtime.omp_get_dynamic();
  runtime.omp_set_max_active_levels(
      levels > runtime.omp_get_active_level() ? levels : runtime.omp_get_active_level() + 1);
  runtime.omp_set_dynamic(false);
  runtime.GOMP_parallel(openblas_jobs, call, call->count, 0);
  runtime.omp_set_dynamic(dynamic);
  runtime.omp_set_max_active_levels(levels);
}

static void run_on_team(struct call *call, int ours) {
  int slots[call->count];
  call->slots = slots;
  pthread_rwlock_rdlock(&fork_lock);
  // After a fork the library sets itself up again, and frees buffers. That must come first.
  call->library->interface.start_own(0, NULL);
  take_slots(call, ours);
  fork_team(call);
  return_slots(call);
  pthread_rwlock_unlock(&fork_lock);
  call->slots = NULL;
}

// What the library does without a callback.
static void run_on_own_threads(const struct call *call) {
  const struct blas_interface *interface = &call->library->interface;
  void *second = call->count > 1 ? call->jobs + call->job_size : NULL;
  if (second)
    interface->start_own(1, second);
  call->run(last_slot(call->library), call->jobs, call->data);
  if (second)
    interface->await_own(call->count - 1, second);
}

static void on_call(UNUSED int waits, blas_job_runner *run, int count, size_t job_size, void *jobs,
                    int data) {
  struct blas_jobs *library = atomic_load_explicit(&libraries, memory_order_acquire);
  while (!module_contains(&library->module, (uintptr_t)run))
    library = library->next;
  struct call call = {library, run, count, job_size, jobs, data, .has_run = false};
  int ours = our_slot_count(library);
  // A job that calls BLAS itself would wait for the slots that its own call holds.
  if (count > 1 && count - 1 <= ours && !is_in_job)
    run_on_team(&call, ours);
  if (!call.has_run)
    run_on_own_threads(&call);
}

struct blas_jobs *blas_jobs_take_over(const struct blas_interface *interface) {
  struct blas_jobs *library = allocate(sizeof *library + interface->slot_count * sizeof(bool));
  library->interface = *interface;
  module_find((uintptr_t)interface->start_own, &library->module);
  pthread_mutex_init(&library->lock, NULL);
  pthread_cond_init(&library->slots_returned, NULL);
  lists_lock();
  library->next = atomic_load_explicit(&libraries, memory_order_relaxed);
  atomic_store_explicit(&libraries, library, memory_order_release); // pairs with on_call
  lists_unlock();
  // Once for each library, since only a handler that is newer than its own runs before that one.
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  interface->set_callback(on_call);
  return library;
}
