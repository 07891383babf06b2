#include "activity/activity.h"

#include "support/attach.h"
#include "support/basics.h"

// OMPT gives a tool one word for each task, region and construct. Here it holds three flags, then
// the kind, and below that the code address, so that nothing has to be allocated.
enum { KIND_SHIFT = 56, KIND_MASK = 0x1f };
_Static_assert(ACTIVITY_KINDS <= KIND_MASK + 1, "the kind stays clear of the flags");
#define MARK (UINT64_C(1) << 63)    // a region, by activity_on_fork
#define STARTED (UINT64_C(1) << 62) // an explicit task that has begun to run
#define RUNNING (UINT64_C(1) << 61) // and has not been suspended since

static void remember(ompt_data_t *data, enum activity_kind kind, const void *code) {
  data->value = (uint64_t)kind << KIND_SHIFT | (uintptr_t)code;
}

static enum activity_kind kind_in(const ompt_data_t *data) {
  return data ? data->value >> KIND_SHIFT & KIND_MASK : ACTIVITY_NONE;
}

static const void *code_in(const ompt_data_t *data) {
  return data ? (const void *)(data->value & (((uint64_t)1 << KIND_SHIFT) - 1)) : NULL;
}

bool activity_is_of_task(const ompt_data_t *data) { return activity_is_task(kind_in(data)); }

static ompt_get_num_devices_t host_device;
static const char *(*get_variable)(void);

static void report(ompt_scope_endpoint_t endpoint, const struct activity *activity) {
  if (activity->kind == ACTIVITY_NONE)
    return;
  if (endpoint != ompt_scope_end)
    activity_on_begin(activity);
  if (endpoint != ompt_scope_begin)
    activity_on_end(activity->kind, activity->subject);
}

static void on_parallel_begin(UNUSED ompt_data_t *task, UNUSED const ompt_frame_t *frame,
                              ompt_data_t *parallel, unsigned requested, int flags,
                              const void *code) {
  remember(parallel, flags & ompt_parallel_league ? ACTIVITY_TEAMS : ACTIVITY_PARALLEL,
           attach_construct_code(code));
  if (activity_on_fork(kind_in(parallel), code_in(parallel), requested))
    parallel->value |= MARK;
}

static void on_parallel_end(UNUSED ompt_data_t *parallel, UNUSED ompt_data_t *task,
                            UNUSED int flags, UNUSED const void *code) {
  activity_on_joined();
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned number, UNUSED int flags) {
  if (endpoint == ompt_scope_begin)
    remember(task, kind_in(parallel) ? kind_in(parallel) : ACTIVITY_INITIAL, code_in(parallel));
  report(endpoint, &(struct activity){.kind = kind_in(task),
                                      .code = code_in(task),
                                      .team = (uintptr_t)parallel,
                                      .number = number,
                                      .team_size = size,
                                      .is_marked = parallel && (parallel->value & MARK)});
}

static enum activity_kind kind_of_work(ompt_work_t type) {
  switch (type) {
  case ompt_work_sections:
    return ACTIVITY_SECTIONS;
  case ompt_work_single_executor:
    return ACTIVITY_SINGLE;
  case ompt_work_distribute:
    return ACTIVITY_DISTRIBUTE;
  case ompt_work_taskloop:
    return ACTIVITY_TASKLOOP;
  case ompt_work_single_other:
  case ompt_work_scope:
    return ACTIVITY_NONE;
  default:
    return ACTIVITY_LOOP;
  }
}

static void report_in_task(ompt_scope_endpoint_t endpoint, enum activity_kind kind,
                           const ompt_data_t *task, const void *code) {
  report(endpoint, &(struct activity){.kind = kind, .code = code, .subject = (uintptr_t)task});
}

static void on_work(ompt_work_t type, ompt_scope_endpoint_t endpoint, UNUSED ompt_data_t *parallel,
                    ompt_data_t *task, UNUSED uint64_t count, const void *code) {
  report(endpoint,
         &(struct activity){.kind = kind_of_work(type),
                            .code = type == ompt_work_taskloop ? attach_construct_code(code) : code,
                            .subject = (uintptr_t)task,
                            .is_static = type == ompt_work_loop_static});
}

static void on_masked(ompt_scope_endpoint_t endpoint, UNUSED ompt_data_t *parallel,
                      ompt_data_t *task, const void *code) {
  report_in_task(endpoint, ACTIVITY_MASKED, task, code);
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                    UNUSED ompt_data_t *parallel, ompt_data_t *task, const void *code) {
  if (kind == ompt_sync_region_barrier_implicit_parallel || kind == ompt_sync_region_barrier_teams)
    report_in_task(endpoint, ACTIVITY_JOIN, NULL, code_in(task));
  else if (kind == ompt_sync_region_taskwait)
    report_in_task(endpoint, ACTIVITY_TASKWAIT, task, code);
  else if (kind == ompt_sync_region_taskgroup)
    report_in_task(endpoint, ACTIVITY_TASKGROUP, task, code);
  else
    report_in_task(endpoint, ACTIVITY_BARRIER, task, code);
}

static void on_task_create(UNUSED ompt_data_t *parent, UNUSED const ompt_frame_t *frame,
                           ompt_data_t *task, int flags, UNUSED int has_dependences,
                           const void *code) {
  if (flags & ompt_task_taskwait)
    remember(task, ACTIVITY_NONE, code);
  else
    remember(task, flags & ompt_task_target ? ACTIVITY_TARGET_TASK : ACTIVITY_TASK,
             attach_construct_code(code));
}

// A thread's tasks form a stack. It either puts `next` on top of `prior`, or suspends `prior`,
// which is then untied, and returns to the task below. Any thread may resume it later.
static void switch_tasks(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
  if (activity_is_of_task(next) && !(next->value & RUNNING)) {
    struct activity task = {kind_in(next), code_in(next), (uintptr_t)next,
                            .is_resumed = next->value & STARTED};
    next->value |= STARTED | RUNNING;
    activity_on_begin(&task);
  } else if (status == ompt_task_yield && activity_is_of_task(prior)) {
    prior->value &= ~RUNNING;
    activity_on_end(kind_in(prior), (uintptr_t)prior);
  }
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
  if (status == ompt_task_switch || status == ompt_task_yield)
    switch_tasks(prior, status, next);
  else if (status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_detach)
    activity_on_end(kind_in(prior), (uintptr_t)prior);
  // A target task is detached too while its device works, but has no event for the program to
  // fulfil.
  if ((status == ompt_task_detach || status == ompt_task_late_fulfill) &&
      kind_in(prior) == ACTIVITY_TASK)
    activity_on_event(code_in(prior), status == ompt_task_detach ? 1 : -1);
}

static struct activity lock_activity(ompt_mutex_t kind, ompt_wait_id_t id, const void *code) {
  return (struct activity){.kind = kind == ompt_mutex_critical  ? ACTIVITY_CRITICAL
                                   : kind == ompt_mutex_atomic  ? ACTIVITY_ATOMIC
                                   : kind == ompt_mutex_ordered ? ACTIVITY_ORDERED
                                                                : ACTIVITY_LOCK,
                           .code = code,
                           .subject = id};
}

static bool is_attempt(ompt_mutex_t kind) {
  return kind == ompt_mutex_test_lock || kind == ompt_mutex_test_nest_lock;
}

static void on_mutex_acquire(ompt_mutex_t kind, UNUSED unsigned hint,
                             UNUSED unsigned implementation, ompt_wait_id_t id, const void *code) {
  struct activity lock = lock_activity(kind, id, code);
  if (!is_attempt(kind))
    activity_on_begin(&lock);
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *code) {
  struct activity lock = lock_activity(kind, id, code);
  if (!is_attempt(kind))
    activity_on_end(lock.kind, id);
  activity_on_lock_taken(&lock);
}

// The owner of a nestable lock has taken it again.
static void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t id,
                         UNUSED const void *code) {
  if (endpoint == ompt_scope_begin)
    activity_on_end(ACTIVITY_LOCK, id);
}

static void on_target_emi(ompt_target_t type, ompt_scope_endpoint_t endpoint, int device,
                          UNUSED ompt_data_t *task, UNUSED ompt_data_t *target_task,
                          ompt_data_t *target, const void *code) {
  // Both runs of OMPT's four kinds are in the order of ours.
  enum activity_kind kind =
      ACTIVITY_TARGET + (type - (type >= ompt_target_nowait ? ompt_target_nowait : ompt_target));
  remember(target, kind, code);
  report(endpoint, &(struct activity){.kind = kind, .code = code, .device = device});
}

static void on_target_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target,
                                 ompt_id_t *operation, UNUSED unsigned teams) {
  report(endpoint, &(struct activity){.kind = ACTIVITY_KERNEL,
                                      .code = code_in(target),
                                      .construct = kind_in(target),
                                      .operation = operation});
}

enum activity_kind activity_of_data_op(ompt_target_data_op_t type, int from_device, int to_device) {
  switch (type) {
  case ompt_target_data_alloc:
  case ompt_target_data_alloc_async:
  case ompt_target_data_delete:
  case ompt_target_data_delete_async:
  case ompt_target_data_associate:
  case ompt_target_data_disassociate:
  case ompt_target_data_memset:
  case ompt_target_data_memset_async:
    return ACTIVITY_NONE;
  default:
    break;
  }
  bool from_host = from_device < 0 || from_device >= host_device();
  bool to_host = to_device < 0 || to_device >= host_device();
  if (from_host)
    return to_host ? ACTIVITY_NONE : ACTIVITY_COPY_TO_DEVICE;
  return to_host ? ACTIVITY_COPY_TO_HOST : ACTIVITY_COPY_ON_DEVICES;
}

static void on_target_data_op_emi(ompt_scope_endpoint_t endpoint, UNUSED ompt_data_t *target_task,
                                  ompt_data_t *target, ompt_id_t *operation,
                                  ompt_target_data_op_t type, void *from, int from_device, void *to,
                                  int to_device, size_t bytes, const void *code) {
  enum activity_kind kind = activity_of_data_op(type, from_device, to_device);
  bool down = kind == ACTIVITY_COPY_TO_HOST;
  report(endpoint, &(struct activity){.kind = kind,
                                      .code = code,
                                      .subject = (uintptr_t)(down ? to : from),
                                      .device = down ? from_device : to_device,
                                      .bytes = bytes,
                                      .variable = get_variable ? get_variable() : NULL,
                                      .construct = kind_in(target),
                                      .operation = operation});
}

void activity_attach(ompt_function_lookup_t lookup) {
  // The host's number is that of the devices, which grows as libraries are loaded.
  host_device = LOOK_UP(lookup, ompt_get_num_devices);
  get_variable = (const char *(*)(void))lookup("tomte_get_variable");
  ATTACH(parallel_begin);
  ATTACH(parallel_end);
  ATTACH(implicit_task);
  ATTACH(work);
  ATTACH(masked);
  ATTACH_AS(sync_region_wait, sync_region, on_wait);
  ATTACH(task_create);
  ATTACH(task_schedule);
  ATTACH(mutex_acquire);
  ATTACH_AS(mutex_acquired, mutex, on_mutex_acquired);
  ATTACH(nest_lock);
  ATTACH(target_emi);
  ATTACH(target_submit_emi);
  ATTACH(target_data_op_emi);
}
