// The tool behind `tomte dump`: a line for each OMPT event. These are the host's.
#include "dump/device_events.h"
#include "dump/line.h"
#include "dump/names.h"
#include "support/attach.h"

#include <stdio.h>
#include <stdlib.h>

static void on_thread_begin(ompt_thread_t type, ompt_data_t *thread) {
  thread->value = line_thread_number();
  line_print(NULL, "thread_begin %s", name_of_thread(type));
}

// At exit one thread may report the end of another.
static void on_thread_end(ompt_data_t *thread) {
  line_print(NULL, "thread_end thread=%lu", number_in(thread));
}

static void on_parallel_begin(ompt_data_t *task, UNUSED const ompt_frame_t *frame,
                              ompt_data_t *parallel, unsigned requested, int flags,
                              const void *code) {
  parallel->value = line_new_number(NUMBERED_PARALLEL);
  line_print(attach_construct_code(code), "parallel_begin %s parallel=%lu task=%lu requested=%u",
             names_of_parallel_flags(flags).text, parallel->value, number_in(task), requested);
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code) {
  line_print(attach_construct_code(code), "parallel_end %s parallel=%lu task=%lu",
             names_of_parallel_flags(flags).text, number_in(parallel), number_in(task));
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned index, int flags) {
  if (endpoint == ompt_scope_begin) {
    task->value = line_new_number(NUMBERED_TASK);
    // No parallel_begin announces the region around an initial task.
    if (parallel && !parallel->value)
      parallel->value = line_new_number(NUMBERED_PARALLEL);
  }
  line_print(NULL, "%s_task_%s parallel=%lu task=%lu index=%u size=%u",
             flags & ompt_task_initial ? "initial" : "implicit", name_of_endpoint(endpoint),
             number_in(parallel), number_in(task), index, size);
}

static void on_work(ompt_work_t type, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *code) {
  line_print(code, "work_%s %s parallel=%lu task=%lu count=%lu", name_of_endpoint(endpoint),
             name_of_work(type), number_in(parallel), number_in(task), count);
}

static void on_dispatch(ompt_data_t *parallel, ompt_data_t *task, ompt_dispatch_t kind,
                        ompt_data_t instance) {
  char details[64] = "";
  if (kind == ompt_dispatch_iteration) {
    snprintf(details, sizeof details, " iteration=%lu", instance.value);
  } else if (kind != ompt_dispatch_section) {
    const ompt_dispatch_chunk_t *chunk = instance.ptr;
    snprintf(details, sizeof details, " start=%lu iterations=%lu", chunk->start, chunk->iterations);
  }
  line_print(kind == ompt_dispatch_section ? instance.ptr : NULL,
             "dispatch %s parallel=%lu task=%lu%s", name_of_dispatch(kind), number_in(parallel),
             number_in(task), details);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      const void *code) {
  line_print(code, "masked_%s parallel=%lu task=%lu", name_of_endpoint(endpoint),
             number_in(parallel), number_in(task));
}

static void on_task_create(ompt_data_t *parent, UNUSED const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *code) {
  task->value = line_new_number(NUMBERED_TASK);
  line_print(attach_construct_code(code), "task_create %s task=%lu parent=%lu dependences=%s",
             names_of_task_flags(flags).text, task->value, number_in(parent),
             has_dependences ? "yes" : "no");
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
  line_print(NULL, "task_schedule %s prior=%lu next=%lu", name_of_task_status(status),
             number_in(prior), number_in(next));
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count) {
  char *list = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&list, &length);
  for (const ompt_dependence_t *item = dependences; stream && item < dependences + count; item++) {
    ompt_dependence_type_t type = item->dependence_type;
    if (type == ompt_dependence_type_source || type == ompt_dependence_type_sink)
      fprintf(stream, " %s:%ld", name_of_dependence(type), (int64_t)item->variable.value);
    else
      fprintf(stream, " %s:%#lx", name_of_dependence(type), item->variable.value);
  }
  if (!stream || fclose(stream) != 0)
    give_up("out of memory");
  line_print(NULL, "dependences task=%lu%s", number_in(task), list);
  free(list);
}

static void on_task_dependence(ompt_data_t *source, ompt_data_t *sink) {
  line_print(NULL, "task_dependence source=%lu sink=%lu", number_in(source), number_in(sink));
}

#define SYNC_REGION_CALLBACK(event)                                                                \
  static void on_##event(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,                  \
                         ompt_data_t *parallel, ompt_data_t *task, const void *code) {             \
    line_print(code, #event "_%s %s parallel=%lu task=%lu", name_of_endpoint(endpoint),            \
               name_of_sync_region(kind), number_in(parallel), number_in(task));                   \
  }
SYNC_REGION_CALLBACK(sync_region)
SYNC_REGION_CALLBACK(sync_region_wait)
SYNC_REGION_CALLBACK(reduction)

#define HINTED_MUTEX_CALLBACK(event)                                                               \
  static void on_##event(ompt_mutex_t kind, unsigned hint, UNUSED unsigned implementation,         \
                         ompt_wait_id_t id, const void *code) {                                    \
    line_print(code, #event " %s id=%#lx hint=%u", name_of_mutex(kind), id, hint);                 \
  }
HINTED_MUTEX_CALLBACK(lock_init)
HINTED_MUTEX_CALLBACK(mutex_acquire)

#define MUTEX_CALLBACK(event)                                                                      \
  static void on_##event(ompt_mutex_t kind, ompt_wait_id_t id, const void *code) {                 \
    line_print(code, #event " %s id=%#lx", name_of_mutex(kind), id);                               \
  }
MUTEX_CALLBACK(lock_destroy)
MUTEX_CALLBACK(mutex_acquired)
MUTEX_CALLBACK(mutex_released)

static void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t id, const void *code) {
  line_print(code, "nest_lock_%s id=%#lx", name_of_endpoint(endpoint), id);
}

static void on_flush(UNUSED ompt_data_t *thread, const void *code) { line_print(code, "flush"); }

static void on_cancel(ompt_data_t *task, int flags, const void *code) {
  line_print(code, "cancel %s task=%lu", names_of_cancel_flags(flags).text, number_in(task));
}

static int on_control_tool(uint64_t command, uint64_t modifier, UNUSED void *argument,
                           const void *code) {
  line_print(code, "control_tool command=%lu modifier=%lu", command, modifier);
  return 0; // omp_control_tool_success
}

// The message stays on one line.
static void on_error(ompt_severity_t severity, const char *message, size_t length,
                     const void *code) {
  char *text = new_text("%.*s", message ? (int)length : 0, message ? message : "");
  for (char *letter = text; *letter; letter++)
    if (*letter == '\n' || *letter == '\r')
      *letter = ' ';
  line_print(code, "error %s message=\"%s\"", severity == ompt_fatal ? "fatal" : "warning", text);
  free(text);
}

void tool_initialize(UNUSED ompt_function_lookup_t lookup) {
  line_open_output();
  ATTACH(thread_begin);
  ATTACH(thread_end);
  ATTACH(parallel_begin);
  ATTACH(parallel_end);
  ATTACH(implicit_task);
  ATTACH(work);
  ATTACH(dispatch);
  ATTACH(masked);
  ATTACH(task_create);
  ATTACH(task_schedule);
  ATTACH(dependences);
  ATTACH(task_dependence);
  ATTACH(sync_region);
  ATTACH_AS(sync_region_wait, sync_region, on_sync_region_wait);
  ATTACH_AS(reduction, sync_region, on_reduction);
  ATTACH_AS(lock_init, mutex_acquire, on_lock_init);
  ATTACH(mutex_acquire);
  ATTACH_AS(lock_destroy, mutex, on_lock_destroy);
  ATTACH_AS(mutex_acquired, mutex, on_mutex_acquired);
  ATTACH_AS(mutex_released, mutex, on_mutex_released);
  ATTACH(nest_lock);
  ATTACH(flush);
  ATTACH(cancel);
  ATTACH(control_tool);
  ATTACH(error);
  device_events_attach();
}

void tool_finalize(void) { line_print(NULL, "finalize"); }
