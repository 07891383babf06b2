#include "tool/mutexes.h"

#include "tool/order.h"
#include "tool/records.h"

void tool_lock_init(ompt_mutex_t kind, unsigned hint, const void *lock) {
  NOTIFY_AS(mutex_acquire, lock_init, kind, hint, MUTEX_IMPLEMENTATION, (uintptr_t)lock,
            return_address_of(current_task()));
}

void tool_lock_destroy(ompt_mutex_t kind, const void *lock) {
  NOTIFY_AS(mutex, lock_destroy, kind, (uintptr_t)lock, return_address_of(current_task()));
}

void tool_mutex_acquire(ompt_mutex_t kind, unsigned hint, const void *mutex) {
  static const ompt_state_t states[] = {[ompt_mutex_lock] = ompt_state_wait_lock,
                                        [ompt_mutex_nest_lock] = ompt_state_wait_lock,
                                        [ompt_mutex_critical] = ompt_state_wait_critical,
                                        [ompt_mutex_atomic] = ompt_state_wait_atomic,
                                        [ompt_mutex_ordered] = ompt_state_wait_ordered};
  struct tool_task *task = current_task();
  if (states[kind])
    task_set_state(task, states[kind], mutex);
  NOTIFY(mutex_acquire, kind, hint, MUTEX_IMPLEMENTATION, (uintptr_t)mutex,
         return_address_of(task));
}

static void remember_held(ompt_wait_id_t id) {
  struct tool_thread *thread = tool_self;
  int count = PEEK(thread->held_count);
  int slot = 0;
  while (slot < count && PEEK(thread->held[slot].id))
    slot++;
  if (slot == MOST_HELD_MUTEXES)
    return;
  site_copy(&thread->held[slot].site, &current_task()->call);
  SHOW(thread->held[slot].id, id);
  SHOW(thread->held_count, MAX(count, slot + 1));
}

static bool forget_held_by(struct tool_thread *thread, ompt_wait_id_t id) {
  for (int slot = PEEK(thread->held_count); slot-- > 0;) {
    ompt_wait_id_t expected = id;
    if (PEEK(thread->held[slot].id) == id &&
        atomic_compare_exchange_strong_explicit(&thread->held[slot].id, &expected, 0,
                                                memory_order_relaxed, memory_order_relaxed))
      return true;
  }
  return false;
}

// Some programs set a lock on one thread and unset it on another.
static void forget_held(ompt_wait_id_t id) {
  if (forget_held_by(tool_self, id))
    return;
  for (struct tool_thread *thread = PEEK(tool_threads); thread && !forget_held_by(thread, id);)
    thread = thread->next;
}

void tool_mutex_acquired(ompt_mutex_t kind, const void *mutex, int depth) {
  struct tool_task *task = current_task();
  task_resume(task);
  if (depth == 1) {
    order_acquire(mutex);
    remember_held((uintptr_t)mutex);
    NOTIFY_AS(mutex, mutex_acquired, kind, (uintptr_t)mutex, return_address_of(task));
  } else if (depth > 1) {
    NOTIFY(nest_lock, ompt_scope_begin, (uintptr_t)mutex, return_address_of(task));
  }
}

void tool_mutex_released(ompt_mutex_t kind, const void *mutex, int depth) {
  const void *return_address = return_address_of(current_task());
  if (depth == 0) {
    forget_held((uintptr_t)mutex);
    NOTIFY_AS(mutex, mutex_released, kind, (uintptr_t)mutex, return_address);
  } else {
    NOTIFY(nest_lock, ompt_scope_end, (uintptr_t)mutex, return_address);
  }
}
