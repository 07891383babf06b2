// The entry points for task, taskwait, taskgroup, taskloop and task reductions.
#include "constructs/task.h"

#include <omp.h>

#include "base/heap.h"

enum { TASK_FLAG_FINAL = 2, TASK_FLAG_DESTRUCTORS = 8 };

ALWAYS_INLINE struct task_data *__kmpc_omp_task_alloc(const struct ident *place, int32_t level,
                                                      int32_t flags, size_t data_size,
                                                      size_t shareds_size,
                                                      int32_t (*run)(int32_t, struct task_data *)) {
  records();
  data_size = __builtin_align_up(data_size, HEAP_ALIGNMENT);
  size_t size = sizeof(struct task) + data_size + shareds_size;
  struct task *task = tomte_heap_require(size);
  *task = (struct task){
      .state = task_state(), .size = size, .has_destructors = flags & TASK_FLAG_DESTRUCTORS};
  task->state.explicit_task = task;
  task->state.depth++;
  task->state.is_final |= (flags & TASK_FLAG_FINAL) != 0;
  struct task_data *data = task_data_of(task);
  data->shareds = (char *)data + data_size;
  data->run = run;
  data->part = 0;
  return data;
}

static NOINLINE void submit(struct task *task, int32_t level, const struct dependence *dependences,
                            size_t count) {
  if (task_state().explicit_task == task) {
    task->has_next_part = true;
  } else if (tomte_task_admit(task, dependences, count)) {
    task_run(task, level);
    tomte_task_retire(task);
  }
}

// Clang puts all the dependences in the first list.
int32_t __kmpc_omp_task_with_deps(const struct ident *place, int32_t level, struct task_data *data,
                                  int32_t count, const struct dependence *dependences,
                                  int32_t other_count, const void *others) {
  submit(task_of(data), level, dependences, count);
  return 0;
}

int32_t __kmpc_omp_task(const struct ident *place, int32_t level, struct task_data *data) {
  return __kmpc_omp_task_with_deps(place, level, data, 0, NULL, 0, NULL);
}

// Between these two, compiled code runs an undeferred task itself.
void __kmpc_omp_task_begin_if0(const struct ident *place, int32_t level, struct task_data *data) {
  tomte_task_admit(task_of(data), NULL, 0);
  task_switch(task_of(data));
}

void __kmpc_omp_task_complete_if0(const struct ident *place, int32_t level,
                                  struct task_data *data) {
  struct task *task = task_of(data);
  task_finish_parts(task, level);
  task_switch(task);
  tomte_task_retire(task);
}

omp_event_handle_t __kmpc_task_allow_completion_event(const struct ident *place, int32_t level,
                                                      struct task_data *data) {
  task_of(data)->awaits_event = true;
  return (omp_event_handle_t)(uintptr_t)task_of(data);
}

void omp_fulfill_event(omp_event_handle_t event) {
  tomte_task_fulfill((struct task *)event); // NOLINT(performance-no-int-to-ptr): it is a handle
}

int32_t __kmpc_omp_reg_task_with_affinity(const struct ident *place, int32_t level,
                                          struct task_data *data, int32_t count,
                                          const void *affinities) {
  return 0;
}

int32_t __kmpc_omp_taskwait(const struct ident *place, int32_t level) {
  tomte_wait_for_children(NULL, 0);
  return 0;
}

void __kmpc_omp_taskwait_deps_51(const struct ident *place, int32_t level, int32_t count,
                                 const struct dependence *dependences, int32_t other_count,
                                 const void *others, int32_t is_nowait) {
  tomte_wait_for_children(dependences, count);
}

int32_t __kmpc_omp_taskyield(const struct ident *place, int32_t level, int32_t unused) { return 0; }

ALWAYS_INLINE void __kmpc_taskgroup(const struct ident *place, int32_t level) {
  task_state_to_change()->taskgroups++;
}

void __kmpc_end_taskgroup(const struct ident *place, int32_t level) {
  tomte_wait_for_taskgroup();
  task_state_in(records_if_any(), thread_level())->taskgroups--;
}

enum { TASKLOOP_GRAINSIZE = 1, TASKLOOP_NUM_TASKS = 2 };
typedef void (*task_duplicator)(struct task_data *copy, struct task_data *pattern, int32_t is_last);

// The same field in a copy of the pattern.
INLINE void *field_in_copy(struct task *copy, const struct task *pattern, const void *field) {
  return (char *)copy + ((const char *)field - (const char *)pattern);
}

static struct task *copy_task(struct task *pattern) {
  struct task *copy = tomte_heap_require(pattern->size);
  __builtin_memcpy(copy, pattern, pattern->size);
  copy->state.explicit_task = copy;
  task_data_of(copy)->shareds = field_in_copy(copy, pattern, task_data_of(pattern)->shareds);
  return copy;
}

// Clang numbers the iterations in steps of one, and puts any task group around this call itself.
static NOINLINE void run_taskloop(int32_t level, struct task_data *data, const uint64_t *lower,
                                  const uint64_t *upper, int32_t clause, uint64_t amount,
                                  bool is_strict, task_duplicator duplicate) {
  struct task *pattern = task_of(data);
  uint64_t left = (int64_t)(*upper - *lower) < 0 ? 0 : *upper - *lower + 1;
  amount = MAX(amount, (uint64_t)1);
  uint64_t tasks = clause == TASKLOOP_NUM_TASKS   ? amount
                   : clause == TASKLOOP_GRAINSIZE ? MAX(left / amount, (uint64_t)1)
                                                  : 1;
  for (uint64_t first = *lower; left > 0; tasks--) {
    uint64_t count =
        clause == TASKLOOP_GRAINSIZE && is_strict ? MIN(amount, left) : (left - 1) / tasks + 1;
    struct task *task = copy_task(pattern);
    *(uint64_t *)field_in_copy(task, pattern, lower) = first;
    *(uint64_t *)field_in_copy(task, pattern, upper) = first + count - 1;
    first += count;
    left -= count;
    if (duplicate)
      duplicate(task_data_of(task), data, left == 0);
    task_run(task, level);
    tomte_heap_free(task);
  }
  task_finish_parts(pattern, level);
  tomte_heap_free(pattern);
}

void __kmpc_taskloop_5(const struct ident *place, int32_t level, struct task_data *data,
                       int32_t is_deferred, const uint64_t *lower, const uint64_t *upper,
                       int64_t step, int32_t nogroup, int32_t clause, uint64_t amount,
                       int32_t is_strict, task_duplicator duplicate) {
  run_taskloop(level, data, lower, upper, clause, amount, is_strict, duplicate);
}

void __kmpc_taskloop(const struct ident *place, int32_t level, struct task_data *data,
                     int32_t is_deferred, const uint64_t *lower, const uint64_t *upper,
                     int64_t step, int32_t nogroup, int32_t clause, uint64_t amount,
                     task_duplicator duplicate) {
  run_taskloop(level, data, lower, upper, clause, amount, false, duplicate);
}

// The tasks of a reduction run one at a time on the thread that owns the variable, so they can all
// work on the variable itself.
void *__kmpc_taskred_init(int32_t level, int32_t count, void *items) { return NULL; }

void *__kmpc_taskred_modifier_init(const struct ident *place, int32_t level, int32_t is_worksharing,
                                   int32_t count, void *items) {
  return NULL;
}

void __kmpc_task_reduction_modifier_fini(const struct ident *place, int32_t level,
                                         int32_t is_worksharing) {}

void *__kmpc_task_reduction_get_th_data(int32_t level, void *group, void *variable) {
  return variable;
}

ALWAYS_INLINE int omp_in_explicit_task(void) { return task_state().explicit_task != NULL; }
ALWAYS_INLINE int omp_in_final(void) { return task_state().is_final; }
