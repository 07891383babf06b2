#include "task/record.h"

#include "base/heap.h"
#include "base/race.h"
#include "tool/tasks.h"

#include <stdlib.h>

// Thieves follow stale pointers to tasks, so the record itself is always in a slab. Only data that
// fits no slab goes on the heap, behind this.
struct heap_prefix {
  void *allocation;
  struct task *task;
};

static void prepare_block(void *block, void *thread) {
  struct task *task = block;
  task->home = thread;
  task->self = task;
}

static struct task *take(struct thread *thread, struct slab *slab, size_t data_bytes) {
  return slab_take_or_refill(slab, sizeof(struct task) + data_bytes, prepare_block, thread);
}

// Marks what nobody may read of a freed record. Thieves and dependence tables do read the rest.
static void mark_private_fields(struct task *task, void (*mark)(const volatile void *, size_t)) {
  mark(&task->group, offsetof(struct task, home) - offsetof(struct task, group));
  mark((void *)&task->scope, sizeof(void *));
  mark(&task->exclusion_lock,
       offsetof(struct task, device_work) - offsetof(struct task, exclusion_lock));
}

// While records are watched every task is large, which makes room for a tool's record. The slab of
// small ones then stays empty, which brings every creation here with no test of its own. A
// sanitizer needs the data on the heap, where it can tell one task's from the next.
struct task *task_allocate_slowly(struct thread *thread, size_t data_bytes, size_t alignment) {
  size_t reserved = OBSERVED ? TOOL_TASK_BYTES : 0;
  bool fits = data_bytes <= LARGE_TASK_DATA - reserved && alignment <= CACHE_LINE &&
              !race_detector_is_present() && !poison_is_available();
  bool large = task_records_are_watched() || (fits && data_bytes > SMALL_TASK_DATA);
  struct task *task = large ? take(thread, &thread->large_tasks, LARGE_TASK_DATA)
                            : take(thread, &thread->small_tasks, SMALL_TASK_DATA);
  if (poison_is_available())
    mark_private_fields(task, __asan_unpoison_memory_region);
  task->flags = (large ? TASK_LARGE : 0) | (reserved ? TASK_OBSERVED : 0);
  task->data = (char *)(task + 1) + reserved;
  ((struct task **)task->data)[-1] = task;
  if (!fits) {
    // Aligned by hand, since aligned_alloc passes by malloc's cache for the thread.
    char *allocation = heap_allocate(sizeof(struct heap_prefix) + alignment + data_bytes, 1);
    task->flags |= TASK_DATA_ON_HEAP;
    task->data =
        (void *)round_up((uintptr_t)allocation + sizeof(struct heap_prefix), MAX(alignment, 1));
    ((struct heap_prefix *)task->data)[-1] = (struct heap_prefix){allocation, task};
  }
  OBSERVE(tool_task_allocate(task, data_bytes));
  return task;
}

void task_free_slowly(const struct thread *thread, struct task *task) {
  if (task->flags & TASK_DATA_ON_HEAP)
    free(((struct heap_prefix *)task->data)[-1].allocation);
  struct slab *slab =
      task->flags & TASK_LARGE ? &task->home->large_tasks : &task->home->small_tasks;
  if (poison_is_available())
    mark_private_fields(task, __asan_poison_memory_region);
  // Under a sanitizer the record takes the long way back, so that it stays poisoned for a while.
  if (task->home == thread && !poison_is_available())
    slab_put_own(slab, &task->block);
  else
    slab_put_foreign(slab, &task->block, &task->block, 1);
}

void task_trim_memory_slowly(struct thread *thread) {
  bool trimmed = slab_trim(&thread->small_tasks);
  if (!slab_trim(&thread->large_tasks) && !trimmed)
    return;
  deque_trim(&thread->member->deque);
  free((void *)thread->predecessors);
  thread->predecessors = NULL;
  thread->predecessor_capacity = 0;
}
