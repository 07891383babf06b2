// Tasks and their synchronisation. Compiled code asks for a task, fills in its data, and
// then submits it.
#include "abi/kmpc/task.h"
#include "abi/dependence_buffer.h"
#include "abi/kmpc/dependence.h"
#include "abi/kmpc/kmpc.h"
#include "abi/observed.h"
#include "task/submit.h"
#include "task/target.h"
#include "task/taskwait.h"
#include "task/yield.h"

enum {
  KMPC_TASK_TIED = 0x1,
  KMPC_TASK_FINAL = 0x2,
  KMPC_TASK_DESTRUCTORS = 0x8,
  KMPC_TASK_PROXY = 0x10,
  KMPC_TASK_PRIORITY = 0x20,
  KMPC_TASK_POOL = 0x80,
  KMPC_RARE_FLAGS = KMPC_TASK_FINAL | KMPC_TASK_DESTRUCTORS | KMPC_TASK_PROXY | KMPC_TASK_PRIORITY |
                    KMPC_TASK_POOL,
};

static int32_t run_destructors(int32_t gtid, void *data) {
  return ((struct kmpc_task *)data)->destructors(gtid, data);
}

static void apply_flags(struct task *task, int32_t flags) {
  if (!(flags & KMPC_TASK_TIED))
    OBSERVE_TASK(task, tool_task_declare(task, ompt_task_untied));
  if (flags & KMPC_TASK_FINAL)
    task->flags |= TASK_FINAL;
  if (flags & KMPC_TASK_DESTRUCTORS) {
    task->flags |= TASK_HAS_DESTRUCTOR;
    task->destructor.with_gtid = run_destructors;
  }
  if (flags & KMPC_TASK_PROXY)
    execute_create_event(task);
  if ((flags & KMPC_TASK_PRIORITY) && settings.max_task_priority)
    task->flags |= TASK_HAS_PRIORITY;
  if (flags & KMPC_TASK_POOL)
    submit_set_pool(thread_self, task);
}

// The alignment of the private variables is not passed. libomp gives them a cache line.
ALWAYS_INLINE struct kmpc_task *allocate(struct thread *thread, int32_t flags,
                                         size_t shareds_offset, size_t bytes,
                                         kmpc_routine *routine) {
  struct task *task =
      task_create(thread, TASK_TAKES_GTID | (flags & KMPC_TASK_TIED ? 0 : TASK_UNTIED),
                  (union task_entry){.with_gtid = routine}, bytes, CACHE_LINE);
  struct kmpc_task *data = task->data;
  data->shareds = (char *)data + shareds_offset;
  data->routine = routine;
  data->part = 0;
  data->bytes = MIN(bytes, UINT32_MAX);
  return data;
}

static NOINLINE struct kmpc_task *allocate_slowly(int32_t flags, size_t shareds_offset,
                                                  size_t bytes, kmpc_routine *routine) {
  struct kmpc_task *data = allocate(thread_current(), flags, shareds_offset, bytes, routine);
  apply_flags(task_of_data(data), flags);
  return data;
}

// The common case calls nothing, and so saves no registers.
EXPORT struct kmpc_task *__kmpc_omp_task_alloc(CALL_SITE, int32_t flags, size_t task_bytes,
                                               size_t shareds_bytes, kmpc_routine *routine) {
  struct thread *thread = thread_self;
  size_t shareds_offset = round_up(task_bytes, sizeof(void *));
  size_t bytes = shareds_offset + shareds_bytes;
  if (UNLIKELY(!thread || (flags & KMPC_RARE_FLAGS) ||
               !task_is_quick_to_create(thread, bytes, CACHE_LINE)))
    return allocate_slowly(flags, shareds_offset, bytes, routine);
  return allocate(thread, flags, shareds_offset, bytes, routine);
}

EXPORT struct kmpc_task *__kmpc_omp_target_task_alloc(CALL_SITE, int32_t flags, size_t task_bytes,
                                                      size_t shareds_bytes, kmpc_routine *routine,
                                                      int64_t device) {
  struct kmpc_task *data =
      __kmpc_omp_task_alloc(ident, gtid, flags, task_bytes, shareds_bytes, routine);
  struct task *task = task_of_data(data);
  OBSERVE_TASK(task, tool_task_declare(task, ompt_task_target));
  // With a false `if` clause clang makes the same calls for a body that runs the region itself.
  target_mark(task, device, BODY_OPAQUE);
  return data;
}

EXPORT void *__kmpc_task_allow_completion_event(CALL_SITE, struct kmpc_task *data) {
  struct task *task = thread_self->newest_detached = task_of_data(data);
  execute_create_event(task);
  return task;
}

EXPORT void __kmpc_proxy_task_completed_ooo(struct kmpc_task *data) {
  ENTRY(execute_fulfil_event(task_of_data(data)));
}

EXPORT void __kmpc_proxy_task_completed(UNUSED int32_t gtid, struct kmpc_task *data) {
  ENTRY(execute_fulfil_event(task_of_data(data)));
}

// The affinity clause is a hint.
EXPORT int32_t __kmpc_omp_reg_task_with_affinity(CALL_SITE, UNUSED struct kmpc_task *data,
                                                 UNUSED int32_t count, UNUSED void *list) {
  return 0;
}

static NOINLINE void submit_slowly(const struct ident *ident, const struct kmpc_task *data,
                                   ENTRY_PARAMETERS) {
  ENTRY_PASSED(AT_IDENT);
  submit_independent(thread_self, kmpc_finish_creation(thread_self, data));
}

EXPORT int32_t __kmpc_omp_task(CALL_SITE, struct kmpc_task *data) {
  struct thread *thread = thread_self;
  struct task *task = task_of_data(data);
  // An untied task submits itself again at each of its scheduling points, and returns.
  if (UNLIKELY(task == thread->task))
    task->flags |= TASK_HAS_NEXT_PART;
  else if (UNLIKELY(task->flags & TASK_NEEDS_GENERAL_SUBMISSION))
    submit_slowly(ident, data, ENTRY_ARGUMENTS);
  else if (submit_surely_runs_at_once(thread, task))
    execute_undeferred_as(thread, task, TASK_TAKES_GTID);
  else
    submit_independent(thread, task);
  return 0;
}

#define DEPENDENCE_LISTS                                                                           \
  int32_t count, const struct kmpc_dependence *list, int32_t noalias_count,                        \
      const struct kmpc_dependence *noalias_list

ALWAYS_INLINE struct dependence_list decode_dependences(struct dependence_buffer *buffer,
                                                        DEPENDENCE_LISTS) {
  struct dependence *items = dependence_buffer_open(buffer, (size_t)count + noalias_count);
  for (int32_t i = 0; i < count; i++)
    items[i] = kmpc_decode_dependence(&list[i]);
  for (int32_t i = 0; i < noalias_count; i++)
    items[count + i] = kmpc_decode_dependence(&noalias_list[i]);
  return (struct dependence_list){items, (size_t)count + noalias_count};
}

static int32_t run_no_body(UNUSED int32_t gtid, UNUSED void *data) { return 0; }

// A task with no entry is one way to ask for `taskwait depend nowait`.
EXPORT int32_t __kmpc_omp_task_with_deps(CALL_SITE, struct kmpc_task *data, DEPENDENCE_LISTS) {
  struct thread *thread = thread_self;
  ENTRY_SCOPE(AT_IDENT);
  struct dependence_buffer buffer;
  struct task *task = kmpc_finish_creation(thread, data);
  if (UNLIKELY(!task->entry.address))
    task->entry.with_gtid = run_no_body;
  submit_general(thread, task,
                 decode_dependences(&buffer, count, list, noalias_count, noalias_list), false);
  dependence_buffer_close(&buffer);
  return 0;
}

// Both `taskwait depend`, and the dependences of a task with a false `if` clause. If that task is
// detached, later siblings may have to wait for it.
EXPORT void __kmpc_omp_taskwait_deps_51(CALL_SITE, DEPENDENCE_LISTS, int32_t nowait) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(AT_IDENT);
  struct dependence_buffer buffer;
  struct dependence_list dependences =
      decode_dependences(&buffer, count, list, noalias_count, noalias_list);
  struct task *detached = thread->newest_detached;
  thread->newest_detached = NULL;
  if (detached)
    submit_await(thread, detached, dependences);
  else
    submit_empty(thread, dependences, !nowait);
  dependence_buffer_close(&buffer);
}

EXPORT void __kmpc_omp_wait_deps(CALL_SITE, DEPENDENCE_LISTS) {
  ENTRY(__kmpc_omp_taskwait_deps_51(ident, gtid, count, list, noalias_count, noalias_list, false),
        AT_IDENT);
}

void tomte_link_wait_for_dependences(int count, const void *list) {
  if (count > 0)
    __kmpc_omp_taskwait_deps_51(NULL, 0, count, list, 0, NULL, false);
}

ALWAYS_INLINE struct task *begin_undeferred(struct thread *thread, const struct kmpc_task *data) {
  struct task *task = kmpc_finish_creation(thread, data);
  if (UNLIKELY(task->flags & TASK_TARGET))
    target_unmark(task);
  if (UNLIKELY((task->flags & (TASK_DETACHED | TASK_COUNTED)) == TASK_DETACHED))
    submit_await(thread, task, (struct dependence_list){0});
  return thread->task = task;
}

static HOOK void begin_observed(const struct ident *ident, const struct kmpc_task *data,
                                ENTRY_PARAMETERS) {
  ENTRY_PASSED(AT_IDENT);
  struct task *task = begin_undeferred(thread_self, data);
  OBSERVE_TASK(task, tool_task_start_in_program(task));
}

static HOOK void end_observed(const struct ident *ident, const struct kmpc_task *data,
                              ENTRY_PARAMETERS) {
  ENTRY_PASSED(AT_IDENT);
  execute_end_undeferred(thread_self, task_of_data(data));
}

// Compiled code calls the body between these two.
EXPORT void __kmpc_omp_task_begin_if0(CALL_SITE, struct kmpc_task *data) {
  if (OBSERVED)
    begin_observed(ident, data, ENTRY_ARGUMENTS);
  else
    begin_undeferred(thread_self, data);
}

EXPORT void __kmpc_omp_task_complete_if0(CALL_SITE, struct kmpc_task *data) {
  if (OBSERVED)
    end_observed(ident, data, ENTRY_ARGUMENTS);
  else
    execute_end_undeferred(thread_self, task_of_data(data));
}

EXPORT int32_t __kmpc_omp_taskwait(CALL_SITE) {
  if (OBSERVED)
    observed_taskwait(ident_source(ident), ENTRY_ARGUMENTS);
  else
    taskwait_children(thread_current());
  return 0;
}

EXPORT int32_t __kmpc_omp_taskyield(CALL_SITE, UNUSED int32_t is_end_of_part) {
  ENTRY(yield_current_task(thread_current()), AT_IDENT);
  return 0;
}

EXPORT void __kmpc_taskgroup(CALL_SITE) { ENTRY(taskgroup_begin(thread_current()), AT_IDENT); }
EXPORT void __kmpc_end_taskgroup(CALL_SITE) { ENTRY(taskgroup_end(thread_self), AT_IDENT); }

// For LLVM's libomptarget. With these answers it finishes each region before it returns.
EXPORT void **__kmpc_omp_get_target_async_handle_ptr(UNUSED int32_t gtid) { return NULL; }
EXPORT bool __kmpc_omp_has_task_team(UNUSED int32_t gtid) { return false; }

EXPORT int32_t __kmpc_get_target_offload(void) {
  enum { DISABLED, DEFAULT, MANDATORY };
  settings_load();
  return settings.offload.policy == OFFLOAD_DISABLED    ? DISABLED
         : settings.offload.policy == OFFLOAD_MANDATORY ? MANDATORY
                                                        : DEFAULT;
}
