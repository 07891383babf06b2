// Stands in for POSIX threads, and for the thread-local variables of -femulated-tls. That option
// overrides whichever model of thread-local storage the source asks for.
#include "pthreads.h"

#include "caches.h"
#include "kernel.h"
#include "report.h"
#include "system_calls.h"
#include "timeline.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { USUAL_STACK_BYTES = 8 << 20 };

static void (*key_destructors[MAX_KEYS])(void *);
static int key_count;
static bool is_released[MAX_THREADS]; // joined or detached

static void destroy_keys(void) {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; round++)
    for (int key = 0; key < key_count; key++) {
      void *value = running->key_values[key];
      running->key_values[key] = NULL;
      if (value && key_destructors[key])
        key_destructors[key](value);
    }
}

static void run_thread(void) {
  running->argument = running->main(running->argument);
  destroy_keys();
  system_call_begin();
  kernel_wake(running, INT_MAX);
  kernel_end_thread();
}

// The tops of the stacks are staggered, or they would all compete for a few sets of the real cache.
static void give_stack(struct thread *thread, size_t bytes) {
  bytes = roundup(bytes, PAGE_BYTES) + thread->number * 5 * LINE_BYTES;
  char *guard = heap_take_pages(PAGE_BYTES + bytes);
  mprotect(guard, PAGE_BYTES, PROT_NONE);
  thread->stack = guard + PAGE_BYTES;
  thread->stack_bytes = bytes;
}

struct thread *pthreads_prepare(void *(*main)(void *), void *argument, size_t stack_bytes) {
  int number = 0;
  while (number < thread_count && !(threads[number].state == THREAD_ENDED && is_released[number]))
    number++;
  if (number == MAX_THREADS)
    report_failure("the program has more than %d threads", MAX_THREADS);
  thread_count = MAX(thread_count, number + 1);
  is_released[number] = false;
  struct thread *thread = &threads[number];
  thread->number = number;
  thread->main = main;
  thread->argument = argument;
  thread->overlap_ends = NEVER;
  thread->check_at = 0;
  memset(thread->thread_locals, 0, sizeof thread->thread_locals);
  stack_bytes = stack_bytes ? stack_bytes : USUAL_STACK_BYTES;
  if (thread->stack_bytes < stack_bytes)
    give_stack(thread, stack_bytes);
  fibre_prepare(thread, run_thread);
  caches_mark(thread);
  return thread;
}

int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*main)(void *),
                   void *argument) {
  size_t stack_bytes = 0;
  int detach_state = PTHREAD_CREATE_JOINABLE;
  if (attributes) {
    pthread_attr_getstacksize(attributes, &stack_bytes);
    pthread_attr_getdetachstate(attributes, &detach_state);
  }
  kernel_spend(COST_THREAD_START);
  system_call_begin();
  struct thread *thread = pthreads_prepare(main, argument, stack_bytes);
  is_released[thread->number] = detach_state == PTHREAD_CREATE_DETACHED;
  *handle = (pthread_t)thread;
  kernel_start(thread);
  return 0;
}

int pthread_detach(pthread_t handle) {
  is_released[((struct thread *)handle)->number] = true;
  return 0;
}

int pthread_tryjoin_np(pthread_t handle, void **result) {
  const struct thread *thread = (struct thread *)handle;
  if (thread->state != THREAD_ENDED)
    return EBUSY;
  if (result)
    *result = thread->argument;
  running->now = MAX(running->now, thread->now);
  return pthread_detach(handle);
}

int pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *limit) {
  system_call_begin();
  while (pthread_tryjoin_np(handle, result) == EBUSY)
    if (!kernel_block((void *)handle, system_call_deadline(limit, false)))
      return ETIMEDOUT;
  return 0;
}

int pthread_join(pthread_t handle, void **result) {
  return pthread_timedjoin_np(handle, result, NULL);
}

pthread_t pthread_self(void) { return (pthread_t)running; }

int pthread_setname_np(pthread_t handle, const char *name) {
  (void)handle, (void)name;
  return 0;
}

int pthread_getattr_np(pthread_t handle, pthread_attr_t *attributes) {
  const struct thread *thread = (struct thread *)handle;
  pthread_attr_init(attributes);
  return pthread_attr_setstack(attributes, thread->stack, thread->stack_bytes);
}

int pthread_once(pthread_once_t *state, void (*function)(void)) {
  enum { NOT_BEGUN = PTHREAD_ONCE_INIT, UNDER_WAY, DONE };
  while (*state == UNDER_WAY)
    kernel_block(state, NEVER);
  if (*state == NOT_BEGUN) {
    *state = UNDER_WAY;
    function();
    kernel_take_turn();
    *state = DONE;
    kernel_wake(state, INT_MAX);
  }
  return 0;
}

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
  if (key_count == MAX_KEYS)
    return EAGAIN;
  key_destructors[key_count] = destructor;
  *key = key_count++;
  return 0;
}

void *pthread_getspecific(pthread_key_t key) { return running->key_values[key]; }

int pthread_setspecific(pthread_key_t key, const void *value) {
  running->key_values[key] = (void *)value;
  return 0;
}

// The compiler emits one of these for each thread-local variable.
struct thread_local_variable {
  size_t bytes;
  size_t alignment;
  size_t index; // ours to set; it starts as 0
  const void *initial_value;
};

static __attribute__((noinline)) void *make_copy(struct thread_local_variable *variable) {
  static size_t count;
  if (!variable->index)
    variable->index = ++count;
  if (count == MAX_THREAD_LOCALS)
    report_failure("the program has more than %d thread-local variables", MAX_THREAD_LOCALS - 1);
  void *copy = aligned_alloc(variable->alignment, variable->bytes);
  running->thread_locals[variable->index] = copy;
  return variable->initial_value ? memcpy(copy, variable->initial_value, variable->bytes)
                                 : memset(copy, 0, variable->bytes);
}

void *__emutls_get_address(struct thread_local_variable *variable) {
  void *copy = running->thread_locals[variable->index];
  return copy ? copy : make_copy(variable);
}
