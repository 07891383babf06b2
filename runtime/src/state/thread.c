#include "state/thread.h"

#include "base/heap.h"
#include "os/clock.h"
#include "os/signals.h"
#include "os/thread_storage.h"
#include "settings/settings.h"
#include "wait/census.h"
#include "wait/mutex.h"
#include "wait/spinner.h"

#include <unistd.h>

DEFINE_HOT_THREAD_LOCAL(thread_self);
static FAST_THREAD_LOCAL bool is_ending;

void thread_begin_self(struct thread *thread) {
  thread_set_self(thread);
  signals_restore(&thread->signals);
}

void thread_end_self(void) {
  is_ending = true;
  thread_set_self(NULL);
}

bool thread_self_is_ending(void) { return is_ending; }

static struct {
  struct mutex lock;
  struct thread *free;
  struct thread *_Atomic records;
  int ordinary_count;
  _Atomic int started;
  atomic_bool exit_has_begun;
} registry;

struct thread *thread_create_record(struct gtid gtid) {
  struct thread *thread = heap_allocate_permanent(sizeof *thread);
  thread->gtid = gtid;
  thread->bound_place = -1;
  thread->random = (uint32_t)gtid.value * 2654435761U | 1;
  thread->next_record = atomic_load_explicit(&registry.records, memory_order_relaxed);
  while (!atomic_compare_exchange_weak_explicit(&registry.records, &thread->next_record, thread,
                                                memory_order_release, memory_order_relaxed)) {
  }
  return thread;
}

struct thread *thread_records(void) {
  return atomic_load_explicit(&registry.records, memory_order_acquire);
}

struct thread *thread_acquire(void) {
  mutex_lock(&registry.lock);
  struct thread *thread = registry.free;
  int number = thread ? 0 : registry.ordinary_count++;
  if (thread)
    registry.free = thread->next_free;
  mutex_unlock(&registry.lock);
  return thread ? thread
                : thread_create_record(gtid_of_ordinary_thread(number, settings.helper_count));
}

void thread_release(struct thread *thread) {
  assert(!thread->member && !thread->task);
  thread->is_initial = thread->is_first = false;
  thread->bound_place = -1;
  thread->locks_held = 0;
  mutex_lock(&registry.lock);
  thread->next_free = registry.free;
  registry.free = thread;
  mutex_unlock(&registry.lock);
}

void thread_note_exit(void) {
  atomic_store_explicit(&registry.exit_has_begun, true, memory_order_seq_cst);
}

bool thread_exit_has_begun(void) {
  return atomic_load_explicit(&registry.exit_has_begun, memory_order_seq_cst);
}

bool thread_any_started(void) {
  return atomic_load_explicit(&registry.started, memory_order_relaxed) > 0;
}

enum fate { RUNS, ENDS, SLEEPS_FOR_GOOD };

static void *run(void *argument) {
  struct thread *thread = argument;
  UNUSED const void *volatile for_leak_checkers = thread_storage_table();
  thread->main(thread->argument);
  atomic_fetch_sub_explicit(&registry.started, 1, memory_order_relaxed);
  enum fate fate = thread_exit_has_begun() ? SLEEPS_FOR_GOOD : ENDS;
  // Pairs with thread_join.
  atomic_store_explicit(&thread->fate, fate, memory_order_release);
  futex_wake(&thread->fate, 1);
  if (fate == ENDS)
    return NULL;
  for (;;)
    pause();
}

int thread_start(struct thread *thread, void *(*main)(void *), void *argument) {
  KEEP_ERRNO;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t stack_bytes = settings_stack_or_default(settings.stack_bytes);
  pthread_attr_setstacksize(&attributes, MAX(stack_bytes, (size_t)PTHREAD_STACK_MIN));
  thread->main = main;
  thread->argument = argument;
  atomic_store_explicit(&thread->fate, RUNS, memory_order_relaxed);
  census_add(1);
  sigset_t signals;
  signals_block(&signals);
  thread->signals = signals;
  int error = pthread_create(&thread->handle, &attributes, run, thread);
  signals_restore(&signals);
  if (error)
    census_add(-1);
  else
    atomic_fetch_add_explicit(&registry.started, 1, memory_order_relaxed);
  pthread_attr_destroy(&attributes);
  return error;
}

// It spins first, since a thread ends sooner than a CPU that has gone idle wakes up.
bool thread_join(struct thread *thread, int64_t deadline) {
  struct spinner spinner = {0};
  enum fate fate = RUNS;
  while ((fate = atomic_load_explicit(&thread->fate, memory_order_acquire)) == RUNS) {
    if (clock_nanoseconds() >= deadline)
      return false;
    if (!spinner_again(&spinner))
      futex_wait(&thread->fate, RUNS, deadline);
  }
  while (fate == ENDS && pthread_tryjoin_np(thread->handle, NULL) == EBUSY)
    if (!spinner_again(&spinner))
      return pthread_join(thread->handle, NULL) == 0;
  return true;
}

// Another thread may have been changing the free list at the moment of the fork.
void thread_forget_others(void) {
  registry.lock = (struct mutex){0};
  registry.free = NULL;
  atomic_store_explicit(&registry.started, 0, memory_order_relaxed);
  census_reset(thread_self ? 1 : 0);
}
