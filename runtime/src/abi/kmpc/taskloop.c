// taskloop. Compiled code makes one task as a pattern for the others, with the bounds in its data.
#include "task/taskloop.h"
#include "abi/kmpc/kmpc.h"
#include "abi/kmpc/task.h"
#include "base/message.h"
#include "task/taskwait.h"

// Constructs a task's firstprivate objects, and tells it whether it is the last.
typedef void kmpc_duplicate(void *to, void *from, int32_t is_last);

// clang follows the bounds with the step, a flag and the reductions, and then the private
// variables. flang has the bounds among the shared ones.
static void find_changeable_bytes(struct task_pattern *pattern, const struct kmpc_task *data,
                                  const uint64_t *upper) {
  bool is_clang = (const void *)upper < data->shareds;
  size_t end = is_clang ? (size_t)((const char *)data->shareds - (const char *)data) : data->bytes;
  pattern->changeable_begin = MIN((pattern->bound_word + (is_clang ? 4 : 1)) * sizeof *upper, end);
  pattern->changeable_end = end;
}

EXPORT void __kmpc_taskloop_5(CALL_SITE, struct kmpc_task *data, int32_t deferred,
                              const uint64_t *lower, const uint64_t *upper, int64_t step,
                              int32_t nogroup, int32_t clause, uint64_t clause_value,
                              int32_t strict, kmpc_duplicate *duplicate) {
  struct thread *thread = thread_self;
  ENTRY_SCOPE(AT_IDENT);
  if (data->bytes == UINT32_MAX)
    message_fatal(ident_source(ident), "taskloop: a task's variables take 4 GiB or more");
  int64_t distance = (int64_t)(step > 0 ? *upper - *lower : *lower - *upper);
  struct task *task = task_of_data(data);
  struct taskloop loop = {
      .pattern = {.flags = task->flags & (TASK_TAKES_GTID | TASK_FINAL | TASK_HAS_DESTRUCTOR |
                                          TASK_POOL | TASK_AMID_POOL),
                  .priority = task->flags & TASK_HAS_PRIORITY ? data->priority : 0,
                  .tool_flags = TASK_IS_OBSERVED(task) ? tool_task_declared(task) : 0,
                  .entry = task->entry,
                  .destructor = task->destructor,
                  .data = data,
                  .bytes = data->bytes,
                  .alignment = CACHE_LINE,
                  .owner = task,
                  .first_word = lower - (const uint64_t *)data,
                  .bound_word = upper - (const uint64_t *)data,
                  .bound_is_inclusive = true,
                  .starts_with_pointer = true,
                  .complete_copy = duplicate},
      .first = *lower,
      .step = step,
      .trips = distance < 0 ? 0 : (uint64_t)(distance / (step > 0 ? step : -step)) + 1,
      .clause = clause,
      .clause_value = clause_value,
      .strict = strict,
      .deferred = deferred,
      .is_awaited = !nogroup,
      .pattern_lasts = true};
  find_changeable_bytes(&loop.pattern, data, upper);
  if (!nogroup)
    taskgroup_begin(thread);
  taskloop_run(thread, &loop);
  if (!nogroup)
    taskgroup_end(thread);
}

EXPORT void __kmpc_taskloop(CALL_SITE, struct kmpc_task *data, int32_t deferred,
                            const uint64_t *lower, const uint64_t *upper, int64_t step,
                            int32_t nogroup, int32_t clause, uint64_t clause_value,
                            kmpc_duplicate *duplicate) {
  ENTRY_SCOPE(AT_IDENT);
  __kmpc_taskloop_5(ident, gtid, data, deferred, lower, upper, step, nogroup, clause, clause_value,
                    false, duplicate);
}
