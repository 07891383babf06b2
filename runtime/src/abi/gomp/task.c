// Tasks, taskloop and their synchronisation. A task's data is on the caller's stack, and has to be
// copied if the task is deferred.
#include "abi/gomp/gomp.h"
#include "abi/observed.h"
#include "loop/static.h"
#include "task/submit.h"
#include "task/taskloop.h"
#include "task/taskwait.h"
#include "task/yield.h"
#include "tool/waits.h"

enum {
  FLAG_UNTIED = 1 << 0,
  FLAG_FINAL = 1 << 1,
  FLAG_MERGEABLE = 1 << 2,
  FLAG_DEPEND = 1 << 3,
  FLAG_PRIORITY = 1 << 4,
  FLAG_UP = 1 << 8,
  FLAG_GRAINSIZE = 1 << 9,
  FLAG_IF = 1 << 10,
  FLAG_NOGROUP = 1 << 11,
  FLAG_REDUCTION = 1 << 12,
  FLAG_DETACH = 1 << 13,
  FLAG_STRICT = 1 << 14,
};

static struct dependence decode_dependence(const void *address, enum dependence_kind kind) {
  return (struct dependence){address, !address && kind == DEPEND_OUT ? DEPEND_ALL_MEMORY : kind};
}

static struct dependence decode_depend_object(void *const *object) {
  enum { IN = 1, MUTEXINOUTSET = 4, INOUTSET = 5 };
  uintptr_t kind = (uintptr_t)object[1];
  return decode_dependence(object[0], kind == IN              ? DEPEND_IN
                                      : kind == MUTEXINOUTSET ? DEPEND_MUTEXINOUTSET
                                      : kind == INOUTSET      ? DEPEND_INOUTSET
                                                              : DEPEND_OUT);
}

// Either {count, outs, addresses...} or {0, count, outs, mutexinoutsets, ins, addresses...}, with
// the addresses in that order of kinds. Any that remain in the second form are of depend objects.
struct dependence_list gomp_decode_dependences(struct dependence_buffer *buffer, void **depend) {
  const uintptr_t *counts = (const uintptr_t *)depend;
  bool is_long_form = depend && !counts[0];
  size_t count = depend ? counts[is_long_form] : 0;
  struct dependence *items = dependence_buffer_open(buffer, count);
  if (!count)
    return (struct dependence_list){items, 0};
  size_t outs_end = counts[1 + is_long_form];
  size_t mutexes_end = outs_end + (is_long_form ? counts[3] : 0);
  size_t ins_end = is_long_form ? mutexes_end + counts[4] : count;
  void **addresses = depend + (is_long_form ? 5 : 2);
  for (size_t i = 0; i < count; i++)
    items[i] = i >= ins_end
                   ? decode_depend_object(addresses[i])
                   : decode_dependence(addresses[i], i < outs_end      ? DEPEND_OUT
                                                     : i < mutexes_end ? DEPEND_MUTEXINOUTSET
                                                                       : DEPEND_IN);
  return (struct dependence_list){items, count};
}

// What every kind of task is made from. `copy` runs constructors, whose destructors are in the
// body.
struct pattern {
  gomp_function *function;
  void *data;
  void (*copy)(void *to, void *from);
  size_t bytes;
  size_t alignment;
  unsigned flags;
  int priority;
};

static uint32_t flags_of(const struct pattern *pattern) {
  return (pattern->flags & FLAG_FINAL ? TASK_FINAL : 0) | (pattern->copy ? TASK_MUST_RUN : 0);
}

static int tool_flags_of(const struct pattern *pattern) {
  return (pattern->flags & FLAG_UNTIED ? ompt_task_untied : 0) |
         (pattern->flags & FLAG_MERGEABLE ? ompt_task_mergeable : 0);
}

ALWAYS_INLINE struct task *create(struct thread *thread, const struct pattern *pattern) {
  struct task *task =
      task_create(thread, flags_of(pattern), (union task_entry){.plain = pattern->function},
                  pattern->bytes, pattern->alignment);
  if (UNLIKELY(pattern->priority > 0))
    submit_set_priority(task, pattern->priority);
  return task;
}

ALWAYS_INLINE void copy_plain_data(struct task *task, const void *data, size_t bytes) {
  if (data)
    task_copy_bytes(task->data, data, bytes);
}

ALWAYS_INLINE void copy_data(struct task *task, const struct pattern *pattern) {
  if (UNLIKELY(pattern->copy))
    pattern->copy(task->data, pattern->data);
  else
    copy_plain_data(task, pattern->data, pattern->bytes);
}

static void submit_with_clauses(struct thread *thread, const struct pattern *pattern, bool deferred,
                                void **depend, void **event, ENTRY_PARAMETERS) {
  ENTRY_PASSED(.body = pattern->function);
  struct task *task = create(thread, pattern);
  task->flags |= gomp_reduction_task_flags(thread);
  OBSERVE_TASK(task, tool_task_declare(task, tool_flags_of(pattern)));
  if (pattern->flags & FLAG_DETACH) {
    execute_create_event(task);
    // The task's own copy of the handle is the first of its data.
    *event = task;
    if (pattern->data)
      *(void **)pattern->data = task;
  }
  copy_data(task, pattern);
  struct dependence_buffer buffer;
  submit_general(thread, task,
                 gomp_decode_dependences(&buffer, pattern->flags & FLAG_DEPEND ? depend : NULL),
                 !deferred);
  dependence_buffer_close(&buffer);
}

static NOINLINE void submit_copy(struct thread *thread, struct task *task, const void *data,
                                 size_t bytes) {
  copy_plain_data(task, data, bytes);
  submit_independent(thread, task);
}

ALWAYS_INLINE void submit_plain(struct thread *thread, const struct pattern *pattern,
                                bool deferred) {
  struct task *task = create(thread, pattern);
  if (!deferred || submit_surely_runs_at_once(thread, task)) {
    task->data = pattern->data;
    execute_undeferred_as(thread, task, 0);
  } else {
    submit_copy(thread, task, pattern->data, pattern->bytes);
  }
}

ALWAYS_INLINE bool is_plain(const struct thread *thread, const struct pattern *pattern) {
  return !(pattern->flags & (FLAG_DEPEND | FLAG_PRIORITY | FLAG_DETACH)) && !pattern->copy &&
         !(thread->task->flags & TASK_AMID_POOL);
}

static NOINLINE void submit_slowly(const struct pattern *pattern, bool deferred, void **depend,
                                   void **event, ENTRY_PARAMETERS) {
  struct thread *thread = thread_current();
  if (is_plain(thread, pattern) && pattern->bytes <= LARGE_TASK_DATA &&
      pattern->alignment <= CACHE_LINE && !task_records_are_watched())
    submit_plain(thread, pattern, deferred);
  else
    submit_with_clauses(thread, pattern, deferred, depend, event, return_address, frame);
}

// Older compilers pass fewer arguments. The flags say which of the last three are there.
EXPORT void GOMP_task(gomp_function *function, void *data, void (*copy)(void *to, void *from),
                      long bytes, long alignment, bool deferred, unsigned flags, void **depend,
                      int priority, void **event) {
  struct thread *thread = thread_self;
  struct pattern pattern = {function, data, copy, bytes, alignment, flags, 0};
  if (LIKELY(thread && is_plain(thread, &pattern) &&
             task_is_quick_to_create(thread, bytes, alignment))) {
    submit_plain(thread, &pattern, deferred);
    return;
  }
  // A copy, so that the first stays in registers.
  struct pattern stored = pattern;
  stored.priority = flags & FLAG_PRIORITY ? priority : 0;
  submit_slowly(&stored, deferred, depend, event, ENTRY_ARGUMENTS);
}

// The start of a taskloop's data.
struct taskloop_data {
  uint64_t first;
  uint64_t end;
  uintptr_t *reductions;
};

static void run_taskloop(const struct pattern *pattern, uint64_t clause_value, uint64_t first,
                         uint64_t step, uint64_t trips) {
  struct thread *thread = thread_current();
  bool has_group = !(pattern->flags & FLAG_NOGROUP);
  if (has_group)
    taskgroup_begin(thread);
  if (has_group && (pattern->flags & FLAG_REDUCTION))
    GOMP_taskgroup_reduction_register(((struct taskloop_data *)pattern->data)->reductions);
  // Tasks can be made from the pattern later only if a taskgroup keeps the caller's stack alive,
  // and there are no constructors: those read the original variables, which earlier tasks may
  // change.
  struct taskloop loop = {
      .pattern = {.flags = flags_of(pattern) | gomp_reduction_task_flags(thread),
                  .priority = MIN(pattern->priority, settings.max_task_priority),
                  .tool_flags = tool_flags_of(pattern),
                  .entry.plain = pattern->function,
                  .data = pattern->data,
                  .bytes = pattern->bytes,
                  .alignment = pattern->alignment,
                  .bound_word = 1,
                  .changeable_begin = 2 * sizeof(uint64_t),
                  .changeable_end = pattern->bytes,
                  .copy = pattern->copy},
      .first = first,
      .step = step,
      .trips = trips,
      .clause = pattern->flags & FLAG_GRAINSIZE ? TASKLOOP_GRAINSIZE : TASKLOOP_NUM_TASKS,
      .clause_value = clause_value,
      .strict = pattern->flags & FLAG_STRICT,
      .deferred = pattern->flags & FLAG_IF,
      .is_awaited = has_group,
      .pattern_lasts = has_group && !pattern->copy};
  taskloop_run(thread, &loop);
  if (has_group)
    taskgroup_end(thread);
}

EXPORT void GOMP_taskloop(gomp_function *function, void *data, void (*copy)(void *to, void *from),
                          long bytes, long alignment, unsigned flags, unsigned long clause_value,
                          int priority, long first, long end, long step) {
  GOMP_ENTRY(.body = function);
  bool empty = step > 0 ? first >= end : first <= end;
  run_taskloop(&(struct pattern){function, data, copy, bytes, alignment, flags, priority},
               clause_value, first, step,
               empty ? 0 : loop_trips_before(step > 0, first, end, step));
}

EXPORT void GOMP_taskloop_ull(gomp_function *function, void *data,
                              void (*copy)(void *to, void *from), long bytes, long alignment,
                              unsigned flags, unsigned long clause_value, int priority,
                              uint64_t first, uint64_t end, uint64_t step) {
  GOMP_ENTRY(.body = function);
  bool up = flags & FLAG_UP;
  bool empty = up ? first >= end : first <= end;
  run_taskloop(&(struct pattern){function, data, copy, bytes, alignment, flags, priority},
               clause_value, first, step, empty ? 0 : loop_trips_before(up, first, end, step));
}

// libgomp starts only children here, so programs may hold a lock that a grandchild needs.
static NOINLINE void taskwait_under_lock(struct thread *thread, ENTRY_PARAMETERS) {
  ENTRY_PASSED();
  OBSERVE(tool_taskwait_begin());
  taskwait_running_only_children(thread);
  OBSERVE(tool_taskwait_end());
}

EXPORT void GOMP_taskwait(void) {
  struct thread *thread = thread_current();
  if (UNLIKELY(thread->locks_held))
    taskwait_under_lock(thread, ENTRY_ARGUMENTS);
  else if (OBSERVED)
    observed_taskwait(NULL, ENTRY_ARGUMENTS);
  else
    taskwait_children(thread);
}

// libgomp runs no task here, so programs may hold a lock that their tasks need.
EXPORT void GOMP_taskyield(void) {
  struct thread *thread = thread_current();
  if (!thread->locks_held)
    ENTRY(yield_current_task(thread));
}

EXPORT void GOMP_taskgroup_start(void) {
  struct thread *thread = thread_current();
  ENTRY(taskgroup_begin(thread));
}

EXPORT void GOMP_taskgroup_end(void) { ENTRY(taskgroup_end(thread_self)); }

void gomp_empty_task(void **depend, bool wait) {
  struct dependence_buffer buffer;
  if (!depend)
    return;
  submit_empty(thread_current(), gomp_decode_dependences(&buffer, depend), wait);
  dependence_buffer_close(&buffer);
}

EXPORT void GOMP_taskwait_depend(void **depend) {
  GOMP_ENTRY();
  gomp_empty_task(depend, true);
}

EXPORT void GOMP_taskwait_depend_nowait(void **depend) {
  GOMP_ENTRY();
  gomp_empty_task(depend, false);
}
