#include "tool/threads.h"

#include "base/heap.h"
#include "tool/records.h"
#include "tool/regions.h"

#include <unistd.h>

// Until it is ready, the record has the type ompt_thread_unknown, which the stall report skips.
static struct tool_thread *claim_record(void) {
  for (struct tool_thread *thread = PEEK(tool_threads); thread; thread = thread->next) {
    ompt_thread_t unused = 0;
    if (!PEEK(thread->type) &&
        atomic_compare_exchange_strong_explicit(&thread->type, &unused, ompt_thread_unknown,
                                                memory_order_acquire, memory_order_relaxed))
      return thread;
  }
  struct tool_thread *thread = HEAP_NEW(struct tool_thread);
  atomic_init(&thread->type, ompt_thread_unknown);
  thread->next = PEEK(tool_threads);
  while (!atomic_compare_exchange_weak_explicit(&tool_threads, &thread->next, thread,
                                                memory_order_acq_rel, memory_order_acquire)) {
  }
  return thread;
}

static void release_record(struct tool_thread *thread) {
  SHOW(thread->current, NULL);
  SHOW(thread->held_count, 0);
  SHOW(thread->type, 0);
}

void tool_thread_begin(ompt_thread_t type) {
  struct tool_thread *thread = claim_record();
  thread->data = (ompt_data_t)ompt_data_none;
  SHOW(thread->gtid, thread_self->gtid.value);
  SHOW(thread->system_id, gettid());
  atomic_signal_fence(memory_order_release);
  tool_self = thread;
  NOTIFY(thread_begin, type, &thread->data);
  SHOW(thread->first_data, thread->data.value);
  SHOW(thread->type, type);
  if (type != ompt_thread_worker)
    tool_initial_task_begin(NULL, 0);
  if (type == ompt_thread_other)
    task_set_state(current_task(), ompt_state_idle, NULL);
}

// A thread that ends inside a construct leaves its tasks unfinished.
void tool_thread_end(void) {
  struct tool_thread *thread = tool_self;
  if (!thread)
    return;
  if (current_task() && !PEEK(current_task()->below))
    tool_implicit_task_end();
  NOTIFY(thread_end, &thread->data);
  tool_self = NULL;
  atomic_signal_fence(memory_order_release);
  release_record(thread);
}

void tool_forget_other_threads(void) {
  for (struct tool_thread *thread = PEEK(tool_threads); thread; thread = thread->next) {
    if (thread == tool_self) {
      SHOW(thread->system_id, gettid());
    } else {
      // It may have been changing its lists.
      thread->forking = thread->free_regions = NULL;
      thread->free_tasks = NULL;
      release_record(thread);
    }
  }
}
