#include "state/posted_tasks.h"

#include "base/heap.h"
#include "base/race.h"

#include <string.h>

static struct priority_level *level_for(struct posted_tasks *posted, int priority) {
  uint32_t index = posted->level_count;
  while (index && posted->levels[index - 1].priority > priority)
    index--;
  if (index && posted->levels[index - 1].priority == priority)
    return &posted->levels[index - 1];
  if (posted->level_count == posted->level_capacity) {
    posted->level_capacity = MAX(2 * posted->level_capacity, 8);
    posted->levels = heap_resize(posted->levels, posted->level_capacity * sizeof *posted->levels);
  }
  race_look_away();
  memmove(&posted->levels[index + 1], &posted->levels[index],
          (posted->level_count++ - index) * sizeof *posted->levels);
  race_look_again();
  posted->levels[index] = (struct priority_level){.priority = priority};
  return &posted->levels[index];
}

void posted_add(struct posted_tasks *posted, struct task *task, int priority) {
  mutex_lock(&posted->lock);
  struct priority_level *level = level_for(posted, priority);
  task->newer = NULL;
  task->older = level->newest;
  *(level->newest ? &level->newest->newer : &level->oldest) = task;
  level->newest = task;
  atomic_store_explicit(&posted->length, posted_length(posted) + 1, memory_order_seq_cst);
  task->post_number = atomic_fetch_add_explicit(&posted->posts, 1, memory_order_seq_cst) + 1;
  mutex_unlock(&posted->lock);
}

static void remove_from(struct posted_tasks *posted, struct priority_level *level,
                        struct task *task) {
  *(task->older ? &task->older->newer : &level->oldest) = task->newer;
  *(task->newer ? &task->newer->older : &level->newest) = task->older;
  while (posted->level_count && !posted->levels[posted->level_count - 1].oldest)
    posted->level_count--;
  atomic_store_explicit(&posted->length, posted_length(posted) - 1, memory_order_relaxed);
}

struct task *posted_take(struct posted_tasks *posted, uint64_t *rejected, task_test *suits,
                         const void *argument) {
  assert(atomic_load_explicit(&posted->lock.state, memory_order_relaxed));
  uint64_t passed_over = rejected ? *rejected : 0;
  for (uint32_t index = posted->level_count; index--;) {
    struct priority_level *level = &posted->levels[index];
    for (struct task *task = rejected ? level->newest : level->oldest;
         task && task->post_number > passed_over; task = rejected ? task->older : task->newer) {
      if (suits(task, argument)) {
        remove_from(posted, level, task);
        return task;
      }
    }
  }
  if (rejected)
    *rejected = posted_count(posted);
  return NULL;
}
