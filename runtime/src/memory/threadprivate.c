#include "memory/threadprivate.h"

#include "base/heap.h"
#include "wait/mutex.h"

#include <stdlib.h>
#include <string.h>

struct variable {
  struct variable *next;
  void *original;
  size_t number; // its place among a thread's copies
  struct threadprivate_class class;
  size_t bytes;
  void *first_value; // taken before any thread has the address; NULL if it is all zero
};

static struct mutex lock;
static struct variable *_Atomic variables;

// The caller holds the lock.
static struct variable *find_or_add(void *original) {
  struct variable *newest = atomic_load_explicit(&variables, memory_order_relaxed);
  for (struct variable *variable = newest; variable; variable = variable->next)
    if (variable->original == original)
      return variable;
  struct variable *variable = HEAP_NEW(struct variable);
  variable->next = newest;
  variable->original = original;
  variable->number = newest ? newest->number + 1 : 0;
  atomic_store_explicit(&variables, variable, memory_order_release);
  return variable;
}

void threadprivate_register(void *original, struct threadprivate_class class) {
  mutex_lock(&lock);
  find_or_add(original)->class = class;
  mutex_unlock(&lock);
}

static bool is_all_zero(const char *bytes, size_t count) {
  return count == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static struct variable *look_up(void *original, size_t bytes) {
  mutex_lock(&lock);
  struct variable *variable = find_or_add(original);
  if (!variable->bytes) {
    variable->bytes = bytes;
    if (!variable->class.construct && !is_all_zero(original, bytes))
      variable->first_value = memcpy(heap_allocate(bytes, 1), original, bytes);
  }
  mutex_unlock(&lock);
  return variable;
}

static void *make_copy(struct thread *thread, const struct variable *variable) {
  if (variable->number >= thread->threadprivate_count) {
    size_t count = 2 * variable->number + 8;
    thread->threadprivates = heap_resize((void *)thread->threadprivates, count * sizeof(void *));
    while (thread->threadprivate_count < count)
      thread->threadprivates[thread->threadprivate_count++] = NULL;
  }
  // The type's alignment is unknown, but the original has it.
  uintptr_t address = (uintptr_t)variable->original;
  void *copy =
      heap_allocate_zeroed(variable->bytes, MAX(MIN(address & -address, 4096), CACHE_LINE));
  thread->threadprivates[variable->number] = copy;
  if (variable->class.construct)
    variable->class.construct(copy);
  else if (variable->first_value)
    memcpy(copy, variable->first_value, variable->bytes);
  return copy;
}

// NULL if the thread has no copy yet.
static void *copy_if_any(const struct thread *thread, const struct variable *variable) {
  if (thread->is_initial)
    return variable->original;
  return variable->number < thread->threadprivate_count ? thread->threadprivates[variable->number]
                                                        : NULL;
}

static NOINLINE void *first_use(struct thread *thread, void *original, size_t bytes,
                                _Atomic uintptr_t *cache) {
  const struct variable *variable = look_up(original, bytes);
  atomic_store_explicit(cache, (uintptr_t)variable, memory_order_release);
  void *copy = copy_if_any(thread, variable);
  return copy ? copy : make_copy(thread, variable);
}

void *threadprivate_copy(struct thread *thread, void *original, size_t bytes,
                         _Atomic uintptr_t *cache) {
  const struct variable *variable =
      (const struct variable *)atomic_load_explicit(cache, memory_order_acquire);
  void *copy = variable ? copy_if_any(thread, variable) : NULL;
  return LIKELY(copy) ? copy : first_use(thread, original, bytes, cache);
}

void threadprivate_release(struct thread *thread) {
  for (const struct variable *variable = atomic_load_explicit(&variables, memory_order_acquire);
       variable; variable = variable->next) {
    if (variable->number >= thread->threadprivate_count ||
        !thread->threadprivates[variable->number])
      continue;
    if (variable->class.destroy)
      variable->class.destroy(thread->threadprivates[variable->number]);
    free(thread->threadprivates[variable->number]);
    thread->threadprivates[variable->number] = NULL;
  }
}

bool threadprivate_in_use(void) {
  return atomic_load_explicit(&variables, memory_order_relaxed) != NULL;
}

void threadprivate_after_fork(void) { lock = (struct mutex){0}; }
