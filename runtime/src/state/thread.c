#include "state/thread.h"

#include "base/heap.h"
#include "settings/settings.h"
#include "wait/census.h"
#include "wait/mutex.h"

DEFINE_HOT_THREAD_LOCAL(thread_self);

static struct {
  struct mutex lock;
  struct thread *free;
  struct thread *_Atomic records;
  int ordinary_count;
} registry;

struct thread *thread_create_record(struct gtid gtid) {
  struct thread *thread = HEAP_NEW(struct thread);
  thread->gtid = gtid;
  thread->bound_place = -1;
  thread->random = (uint32_t)gtid.value * 2654435761U | 1;
  thread->next_record = atomic_load_explicit(&registry.records, memory_order_relaxed);
  while (!atomic_compare_exchange_weak_explicit(&registry.records, &thread->next_record, thread,
                                                memory_order_release, memory_order_relaxed)) {
  }
  return thread;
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
  thread->is_initial = false;
  thread->bound_place = -1;
  mutex_lock(&registry.lock);
  thread->next_free = registry.free;
  registry.free = thread;
  mutex_unlock(&registry.lock);
}

int thread_start(struct thread *thread, void *(*main)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t stack_bytes = settings_stack_or_default(settings.stack_bytes);
  pthread_attr_setstacksize(&attributes, MAX(stack_bytes, (size_t)PTHREAD_STACK_MIN));
  census_add(1);
  int error = pthread_create(&thread->handle, &attributes, main, argument);
  if (error)
    census_add(-1);
  pthread_attr_destroy(&attributes);
  return error;
}

// Another thread may have been changing the free list at the moment of the fork.
void thread_forget_others(void) {
  registry.lock = (struct mutex){0};
  registry.free = NULL;
  census_reset(thread_self ? 1 : 0);
}
