#include "team/late_thread.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static _Atomic int marked_count;

void late_thread_mark(struct thread *thread) {
  atomic_fetch_add_explicit(&marked_count, 1, memory_order_relaxed);
  atomic_store_explicit(&thread->late_id, gettid(), memory_order_release);
}

// Of several callers, one gets true.
static bool unmark(struct thread *thread, pid_t id) {
  if (!atomic_compare_exchange_strong_explicit(&thread->late_id, &id, 0, memory_order_acq_rel,
                                               memory_order_relaxed))
    return false;
  atomic_fetch_sub_explicit(&marked_count, 1, memory_order_relaxed);
  return true;
}

bool late_thread_unmark(struct thread *thread) { return unmark(thread, gettid()); }

static bool has_ended(pid_t id) { return tgkill(getpid(), id, 0) != 0 && errno == ESRCH; }

void late_threads_release_ended(void (*release)(struct thread *)) {
  if (!atomic_load_explicit(&marked_count, memory_order_relaxed))
    return;
  for (struct thread *thread = thread_records(); thread; thread = thread->next_record) {
    pid_t id = atomic_load_explicit(&thread->late_id, memory_order_relaxed);
    if (id && has_ended(id) && unmark(thread, id))
      release(thread);
  }
}

void late_threads_forget(void) {
  if (atomic_exchange_explicit(&marked_count, 0, memory_order_relaxed))
    for (struct thread *thread = thread_records(); thread; thread = thread->next_record)
      atomic_store_explicit(&thread->late_id, 0, memory_order_relaxed);
}
