#include "memory/threadprivate.h"

#include "base/heap.h"
#include "os/loaded_objects.h"
#include "wait/mutex.h"

#include <stdlib.h>
#include <string.h>

struct variable {
  struct variable *next;
  void *original; // NULL if the record is free
  size_t number;  // its place among a thread's copies
  struct threadprivate_class class;
  size_t bytes;
  void *first_value;  // taken before any thread has the address; NULL if it is all zero
  bool is_in_library; // rather than in the program, or in code made at run time
  // A cache word in the same library as the original, if any has been used. It shows whether the
  // library has been unloaded and loaded again at the same address, since it is then zero.
  const _Atomic uintptr_t *witness;
};

// For the variables, and for changing any thread's copies. A thread reads its own without it.
static struct mutex lock;
static struct variable *_Atomic variables;
static unsigned long long unloads_seen;

#define ASSERT_LOCKED() assert(atomic_load_explicit(&lock.state, memory_order_relaxed))

#define FOR_EACH_VARIABLE(variable)                                                                \
  for (struct variable *variable = atomic_load_explicit(&variables, memory_order_relaxed);         \
       variable; variable = variable->next)

static void *copy_of(const struct thread *thread, const struct variable *variable) {
  return variable->number < thread->threadprivate_count ? thread->threadprivates[variable->number]
                                                        : NULL;
}

static void *take_copy(struct thread *thread, const struct variable *variable) {
  ASSERT_LOCKED();
  void *copy = copy_of(thread, variable);
  if (copy)
    thread->threadprivates[variable->number] = NULL;
  return copy;
}

static bool is_home_of(const loaded_object *object, void *argument) {
  const struct variable *variable = argument;
  return loaded_object_holds(object, variable->original) &&
         (!variable->witness ||
          (loaded_object_holds(object, (const void *)variable->witness) &&
           atomic_load_explicit(variable->witness, memory_order_relaxed) == (uintptr_t)variable));
}

// The destructor has gone with the library, so the copies are only freed.
static void forget(struct variable *variable) {
  for (struct thread *thread = thread_records(); thread; thread = thread->next_record)
    free(take_copy(thread, variable));
  free(variable->first_value);
  *variable = (struct variable){.next = variable->next, .number = variable->number};
}

// Nothing tells us of a dlclose, so every use of the variables begins by looking for one.
static void lock_variables(void) {
  mutex_lock(&lock);
  unsigned long long unloads = loaded_objects_first().dlpi_subs;
  if (unloads == unloads_seen)
    return;
  unloads_seen = unloads;
  FOR_EACH_VARIABLE(variable) {
    if (variable->is_in_library && !loaded_objects_visit(is_home_of, variable))
      forget(variable);
  }
}

static struct variable *find(const void *original) {
  ASSERT_LOCKED();
  FOR_EACH_VARIABLE(variable) {
    if (variable->original == original)
      return variable;
  }
  return NULL;
}

static struct variable *find_or_add(void *original) {
  struct variable *variable = find(original);
  if (variable)
    return variable;
  if (!(variable = find(NULL))) {
    variable = HEAP_NEW(struct variable);
    variable->next = atomic_load_explicit(&variables, memory_order_relaxed);
    variable->number = variable->next ? variable->next->number + 1 : 0;
    atomic_store_explicit(&variables, variable, memory_order_relaxed);
  }
  variable->original = original;
  loaded_object home;
  variable->is_in_library =
      loaded_objects_find(original, &home) && !loaded_object_is_program(&home);
  return variable;
}

void threadprivate_register(void *original, struct threadprivate_class class) {
  lock_variables();
  find_or_add(original)->class = class;
  mutex_unlock(&lock);
}

static bool is_all_zero(const char *bytes, size_t count) {
  return count == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static bool are_in_one_object(const void *first, const void *second) {
  loaded_object object;
  return loaded_objects_find(first, &object) && loaded_object_holds(&object, second);
}

static const struct variable *look_up(void *original, size_t bytes, _Atomic uintptr_t *cache) {
  lock_variables();
  struct variable *variable = find_or_add(original);
  if (!variable->bytes) {
    variable->bytes = bytes;
    if (!variable->class.construct && !is_all_zero(original, bytes))
      variable->first_value = memcpy(heap_allocate(bytes, 1), original, bytes);
  }
  if (variable->is_in_library && !variable->witness &&
      are_in_one_object(original, (const void *)cache))
    variable->witness = cache;
  // Pairs with threadprivate_copy.
  atomic_store_explicit(cache, (uintptr_t)variable, memory_order_release);
  mutex_unlock(&lock);
  return variable;
}

static void store_copy(struct thread *thread, const struct variable *variable, void *copy) {
  mutex_lock(&lock);
  if (variable->number >= thread->threadprivate_count) {
    size_t count = 2 * variable->number + 8;
    thread->threadprivates = heap_resize((void *)thread->threadprivates, count * sizeof(void *));
    while (thread->threadprivate_count < count)
      thread->threadprivates[thread->threadprivate_count++] = NULL;
  }
  thread->threadprivates[variable->number] = copy;
  mutex_unlock(&lock);
}

static void *make_copy(struct thread *thread, const struct variable *variable) {
  // The type's alignment is unknown, but the original has it.
  uintptr_t address = (uintptr_t)variable->original;
  void *copy =
      heap_allocate_zeroed(variable->bytes, MAX(MIN(address & -address, 4096), CACHE_LINE));
  store_copy(thread, variable, copy);
  if (variable->class.construct)
    variable->class.construct(copy);
  else if (variable->first_value)
    memcpy(copy, variable->first_value, variable->bytes);
  return copy;
}

// NULL if the thread has no copy yet.
static void *copy_if_any(const struct thread *thread, const struct variable *variable) {
  return thread->is_first ? variable->original : copy_of(thread, variable);
}

static NOINLINE void *first_use(struct thread *thread, void *original, size_t bytes,
                                _Atomic uintptr_t *cache) {
  const struct variable *variable =
      (const struct variable *)atomic_load_explicit(cache, memory_order_acquire);
  if (!variable)
    variable = look_up(original, bytes, cache);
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

// A destructor may use any threadprivate variable, so it runs without the lock, and before any copy
// is freed.
void threadprivate_release(struct thread *thread) {
  if (!thread->threadprivate_count)
    return;
  lock_variables();
  FOR_EACH_VARIABLE(variable) {
    void *copy = copy_of(thread, variable);
    void (*destroy)(void *) = variable->class.destroy;
    if (copy && destroy) {
      mutex_unlock(&lock);
      destroy(copy);
      lock_variables();
    }
  }
  FOR_EACH_VARIABLE(variable) { free(take_copy(thread, variable)); }
  mutex_unlock(&lock);
}

bool threadprivate_in_use(void) {
  return atomic_load_explicit(&variables, memory_order_relaxed) != NULL;
}

void threadprivate_after_fork(void) { lock = (struct mutex){0}; }
