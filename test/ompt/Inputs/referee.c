// An OMPT tool that checks what must hold of the events of any program: scopes nest, every task is
// created, run and completed once, the inquiry functions agree with the events, frames enclose one
// another, and return addresses lie in the program. It prints one line as it is finalized.
#include "check.h"

#include <dlfcn.h>
#include <omp-tools.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

static ompt_get_thread_data_t get_thread_data;
static ompt_get_task_info_t get_task_info;
static ompt_get_parallel_info_t get_parallel_info;
static ompt_get_state_t get_state;

static atomic_long tasks, open_tasks, open_regions, open_targets, device_bytes;

// The values of a task's data.
enum { CREATED = 1, RUNNING, DETACHED, DONE };

enum { DEEPEST = 1 << 14 };
struct thread {
  int depth;
  struct scope {
    ompt_callbacks_t event;
    int kind;
    ompt_data_t *task;
  } scopes[DEEPEST];
};

static struct thread *self(void) {
  CHECK(get_thread_data() && get_thread_data()->ptr);
  return get_thread_data()->ptr;
}

static void cross(ompt_scope_endpoint_t endpoint, ompt_callbacks_t event, int kind,
                  ompt_data_t *task) {
  struct thread *thread = self();
  if (endpoint == ompt_scope_begin) {
    CHECK(thread->depth < DEEPEST);
    thread->scopes[thread->depth++] = (struct scope){event, kind, task};
    return;
  }
  CHECK(thread->depth > 0);
  struct scope scope = thread->scopes[--thread->depth];
  CHECK_EQUAL(scope.event, event);
  CHECK_EQUAL(scope.kind, kind);
  CHECK_EQUAL(scope.task, task);
}

static void check_address(const void *code) {
  static _Thread_local const void *approved;
  Dl_info file;
  if (code == approved)
    return;
  CHECK(dladdr(code, &file));
  CHECK(!strstr(file.dli_fname, "/libomp") && !strstr(file.dli_fname, "/libgomp"));
  approved = code;
}

// The task is in the runtime, or is a worker at the very start or end of its region.
static void check_context(ompt_data_t *parallel, ompt_data_t *task, const void *code) {
  ompt_data_t *current_task = NULL, *its_parallel = NULL, *current_parallel = NULL;
  ompt_frame_t *frame = NULL;
  CHECK_EQUAL(get_task_info(0, NULL, &current_task, &frame, &its_parallel, NULL), 2);
  CHECK_EQUAL(get_parallel_info(0, &current_parallel, NULL), 2);
  CHECK(!task || task == current_task);
  CHECK(!parallel || (parallel == its_parallel && parallel == current_parallel));
  CHECK_EQUAL(current_task->value, RUNNING);
  if (code)
    check_address(code);
  char *enter = frame->enter_frame.ptr, *exit = frame->exit_frame.ptr;
  CHECK(!enter || (code && enter > (char *)__builtin_frame_address(0)));
  CHECK(!exit || (enter && enter <= exit));
}

static void on_thread_begin(ompt_thread_t type, ompt_data_t *thread) {
  CHECK(!thread->ptr && thread == get_thread_data() && type != ompt_thread_unknown);
  thread->ptr = calloc(1, sizeof(struct thread));
}

static void on_thread_end(ompt_data_t *thread) {
  CHECK_EQUAL(self()->depth, 0);
  free(thread->ptr);
  thread->ptr = NULL;
}

// A region's data counts its implicit tasks.
static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *code) {
  CHECK(!parallel->value && frame->enter_frame.ptr && requested > 0);
  check_context(NULL, task, code);
  cross(ompt_scope_begin, ompt_callback_parallel_begin, flags, task);
  open_regions++;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code) {
  CHECK_EQUAL(parallel->value, 0);
  check_context(NULL, task, code);
  cross(ompt_scope_end, ompt_callback_parallel_begin, flags, task);
  open_regions--;
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned index, int flags) {
  bool begins = endpoint == ompt_scope_begin;
  CHECK_EQUAL(task->value, begins ? 0 : RUNNING);
  CHECK(flags & ompt_task_initial || (begins ? parallel && index < size : !parallel));
  task->value = RUNNING;
  CHECK_EQUAL(get_parallel_info(0, &parallel, NULL), 2);
  __atomic_fetch_add(&parallel->value, begins ? 1 : -1, __ATOMIC_RELAXED);
  cross(endpoint, ompt_callback_implicit_task, flags, task);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *code) {
  CHECK(!task->value && frame->enter_frame.ptr);
  check_context(NULL, parent, code);
  task->value = CREATED;
  tasks++;
  open_tasks++;
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
  if (status == ompt_task_yield && next->value == RUNNING) {
    // An untied task leaves its thread, and is to be started again.
    CHECK_EQUAL(prior->value, RUNNING);
    cross(ompt_scope_end, ompt_callback_task_schedule, 0, prior);
    prior->value = CREATED;
  } else if (status == ompt_task_switch || status == ompt_task_yield) {
    CHECK(prior->value == RUNNING && next->value == CREATED);
    next->value = RUNNING;
    cross(ompt_scope_begin, ompt_callback_task_schedule, 0, next);
  } else if (status == ompt_task_early_fulfill) {
    CHECK(self() && !next);
  } else if (status == ompt_task_late_fulfill || status == ompt_taskwait_complete) {
    CHECK(self() && !next);
    CHECK_EQUAL(prior->value, status == ompt_task_late_fulfill ? DETACHED : CREATED);
    prior->value = DONE;
    open_tasks--;
  } else {
    CHECK(prior->value == RUNNING && next->value == RUNNING);
    cross(ompt_scope_end, ompt_callback_task_schedule, 0, prior);
    prior->value = status == ompt_task_detach ? DETACHED : DONE;
    open_tasks -= status != ompt_task_detach;
  }
}

static void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                           ompt_data_t *parallel, ompt_data_t *task, const void *code) {
  check_context(parallel, task, code);
  // With gcc, a taskgroup may begin before the end of a single construct is known.
  if (kind != ompt_sync_region_taskgroup)
    cross(endpoint, ompt_callback_sync_region, kind, task);
}

static void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                                ompt_data_t *parallel, ompt_data_t *task, const void *code) {
  int state = get_state(NULL);
  CHECK(state >= ompt_state_wait_barrier && state <= ompt_state_wait_taskgroup);
  check_context(parallel, task, code);
  cross(endpoint, ompt_callback_sync_region_wait, kind, task);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *code) {
  CHECK(code);
  check_context(parallel, task, code);
  cross(endpoint, ompt_callback_work, kind, task);
}

static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                             ompt_wait_id_t id, const void *code) {
  ompt_wait_id_t awaited = ompt_wait_id_none;
  int state = get_state(&awaited);
  CHECK(kind == ompt_mutex_test_lock || kind == ompt_mutex_test_nest_lock ||
        (state > ompt_state_wait_mutex && state <= ompt_state_wait_ordered && awaited == id));
  check_context(NULL, NULL, code);
}

static void on_mutex(ompt_mutex_t kind, ompt_wait_id_t id, const void *code) {
  check_context(NULL, NULL, code);
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                      const void *code) {
  CHECK(self() && task && code);
  check_address(code);
  CHECK_EQUAL(target->value, endpoint == ompt_scope_end);
  target->value = 1;
  open_targets += endpoint == ompt_scope_begin ? 1 : -1;
}

// A mapping's deletion has its size, unlike that of a routine's allocation.
static void on_data_operation(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task,
                              ompt_data_t *target, ompt_id_t *id, ompt_target_data_op_t type,
                              void *from, int from_device, void *to, int to_device, size_t bytes,
                              const void *code) {
  CHECK(code);
  check_address(code);
  cross(endpoint, ompt_callback_target_data_op_emi, type, target);
  if (endpoint == ompt_scope_end && target->value && type % 16 == ompt_target_data_alloc)
    device_bytes += (long)bytes;
  if (endpoint == ompt_scope_end && target->value && type % 16 == ompt_target_data_delete)
    device_bytes -= (long)bytes;
}

static void on_buffer_request(int device, ompt_buffer_t **buffer, size_t *bytes) {
  *buffer = malloc(*bytes = 16 * sizeof(ompt_record_ompt_t));
}

static void on_buffer_complete(int device, ompt_buffer_t *buffer, size_t bytes,
                               ompt_buffer_cursor_t begin, int is_owned) {
  CHECK(is_owned);
  free(buffer);
}

// Tracing adds steps to the queues, which must not change what a program does.
static void on_device(int number, const char *type, ompt_device_t *device,
                      ompt_function_lookup_t lookup, const char *documentation) {
  CHECK(((ompt_start_trace_t)lookup("ompt_start_trace"))(device, on_buffer_request,
                                                         on_buffer_complete));
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *data) {
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  get_thread_data = (ompt_get_thread_data_t)lookup("ompt_get_thread_data");
  get_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
  get_parallel_info = (ompt_get_parallel_info_t)lookup("ompt_get_parallel_info");
  get_state = (ompt_get_state_t)lookup("ompt_get_state");
#define SET(event, function)                                                                       \
  CHECK_EQUAL(set(ompt_callback_##event, (ompt_callback_t)(function)), ompt_set_always)
  SET(thread_begin, on_thread_begin);
  SET(thread_end, on_thread_end);
  SET(parallel_begin, on_parallel_begin);
  SET(parallel_end, on_parallel_end);
  SET(implicit_task, on_implicit_task);
  SET(task_create, on_task_create);
  SET(task_schedule, on_task_schedule);
  SET(sync_region, on_sync_region);
  SET(reduction, on_sync_region);
  SET(sync_region_wait, on_sync_region_wait);
  SET(work, on_work);
  SET(mutex_acquire, on_mutex_acquire);
  SET(mutex_acquired, on_mutex);
  SET(mutex_released, on_mutex);
  SET(target_emi, on_target);
  SET(target_data_op_emi, on_data_operation);
  SET(device_initialize, on_device);
  return true;
}

static void finalize(ompt_data_t *data) {
  fprintf(stderr, "referee: %ld tasks; left open: %ld tasks, %ld regions, %ld targets, %ld bytes\n",
          tasks, open_tasks, open_regions, open_targets, device_bytes);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t result = {initialize, finalize, ompt_data_none};
  return &result;
}
