// Allocating and freeing explicit tasks.
#pragma once

#include "base/poison.h"
#include "os/processor.h"
#include "state/team.h"
#include "tool/hook.h"

#include <string.h>

enum { SMALL_TASK_DATA = 2 * CACHE_LINE, LARGE_TASK_DATA = 8 * CACHE_LINE };

// Sets `data`, and the flags that say where the memory is from.
struct task *task_allocate_slowly(struct thread *thread, size_t data_bytes, size_t alignment);
void task_free_slowly(const struct thread *thread, struct task *task);

// Whether a tool or a sanitizer watches the tasks. Their data must then stay where it is put.
static inline bool task_records_are_watched(void) { return OBSERVED || poison_is_available(); }

// Never so while records are watched.
ALWAYS_INLINE bool task_is_quick_to_create(const struct thread *thread, size_t data_bytes,
                                           size_t alignment) {
  return data_bytes <= SMALL_TASK_DATA && alignment <= CACHE_LINE && thread->small_tasks.free;
}

// A child of the current task, with room for its data. The caller fills that in and submits it.
ALWAYS_INLINE struct task *task_create(struct thread *thread, uint32_t flags,
                                       union task_entry entry, size_t data_bytes,
                                       size_t alignment) {
  assert(thread == thread_self);
  struct task *task = NULL;
  if (LIKELY(task_is_quick_to_create(thread, data_bytes, alignment))) {
    task = slab_take(&thread->small_tasks);
    task->data = task + 1;
  } else {
    task = task_allocate_slowly(thread, data_bytes, alignment);
    flags |= task->flags;
  }
  struct task *parent = thread->task;
  atomic_store_explicit(&task->parent, parent, memory_order_relaxed);
  atomic_store_explicit(&task->depth, task_depth(parent) + 1, memory_order_relaxed);
  task->flags = flags | (parent->flags & TASK_INHERITED);
  task->group = parent->group;
  task->entry = entry;
  task->children_since_wait = 0;
  task->icvs = parent->icvs;
  parent->children_since_wait++;
  return task;
}

// `thread` is the caller's record, or NULL.
static inline void task_free(struct thread *thread, struct task *task) {
  if (LIKELY(task->home == thread && !(task->flags & (TASK_LARGE | TASK_DATA_ON_HEAP))))
    slab_put_own(&thread->small_tasks, &task->block);
  else
    task_free_slowly(thread, task);
}

void task_trim_memory_slowly(struct thread *thread);

// After a burst of tasks, gives their memory back to the system if they are all complete.
static inline void task_trim_memory(struct thread *thread) {
  if (UNLIKELY(slab_is_swollen(&thread->small_tasks) || slab_is_swollen(&thread->large_tasks)))
    task_trim_memory_slowly(thread);
}

// Most data is a few words, for which inline moves beat a call.
ALWAYS_INLINE void task_copy_bytes(char *to, const char *from, size_t bytes) {
  enum { MOVE = 16 };
  if (bytes < MOVE || bytes > SMALL_TASK_DATA) {
    if (bytes == sizeof(void *))
      memcpy(to, from, sizeof(void *));
    else if (bytes)
      memcpy(to, from, bytes);
    return;
  }
  for (size_t done = 0; done + MOVE < bytes; done += MOVE)
    memcpy(to + done, from + done, MOVE);
  memcpy(to + bytes - MOVE, from + bytes - MOVE, MOVE);
}

// For a record that another core may have used last: overlaps the misses on its lines, all but the
// one about its children.
static inline void task_prefetch(const void *task) {
  for (size_t offset = 0; offset <= sizeof(struct task); offset += CACHE_LINE)
    if (offset != offsetof(struct task, tally))
      processor_prefetch_to_write((const void *)((uintptr_t)task + offset));
}

static inline struct task *task_of_data(const void *data) {
  return ((struct task *const *)data)[-1];
}
