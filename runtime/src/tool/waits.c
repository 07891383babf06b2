#include "tool/waits.h"

#include "tool/order.h"
#include "tool/records.h"
#include "tool/work.h"

#include <string.h>

// For the last barrier of a region, the end event has no region, and the workers' events have no
// return address.
static void notify(ompt_callbacks_t event, ompt_sync_region_t kind,
                   ompt_scope_endpoint_t endpoint) {
  ompt_callback_sync_region_t callback = (ompt_callback_sync_region_t)PEEK(tool_callbacks[event]);
  struct tool_task *task = current_task();
  bool is_last =
      kind == ompt_sync_region_barrier_implicit_parallel || kind == ompt_sync_region_barrier_teams;
  if (callback)
    callback(kind, endpoint, is_last && endpoint == ompt_scope_end ? NULL : region_data(task),
             &task->own.data, is_last && PEEK(task->number) ? NULL : return_address_of(task));
}

void tool_wait_begin(ompt_state_t state, const void *wait_id) {
  task_set_state(current_task(), state, wait_id);
}

void tool_wait_end(void) { task_resume(current_task()); }

static void begin_wait(ompt_sync_region_t kind, ompt_state_t state, const void *wait_id) {
  tool_wait_begin(state, wait_id);
  notify(ompt_callback_sync_region_wait, kind, ompt_scope_begin);
}

static void end_wait(ompt_sync_region_t kind) {
  notify(ompt_callback_sync_region_wait, kind, ompt_scope_end);
  tool_wait_end();
}

static ompt_state_t state_in_barrier(ompt_sync_region_t kind) {
  switch (kind) {
  case ompt_sync_region_barrier_explicit:
    return ompt_state_wait_barrier_explicit;
  case ompt_sync_region_barrier_implicit_workshare:
    return ompt_state_wait_barrier_implicit_workshare;
  case ompt_sync_region_barrier_implicit_parallel:
    return ompt_state_wait_barrier_implicit_parallel;
  case ompt_sync_region_barrier_teams:
    return ompt_state_wait_barrier_teams;
  default:
    return ompt_state_wait_barrier_implementation;
  }
}

// A thread may reach the next barrier before another has left this one. So successive barriers
// alternate between two points of tool/order.h.
void tool_barrier_begin(void) {
  struct tool_task *task = current_task();
  ompt_sync_region_t kind = task->own.barrier_kind;
  tool_work_end();
  notify(ompt_callback_sync_region, kind, ompt_scope_begin);
  begin_wait(kind, state_in_barrier(kind), task->own.next_barrier);
  order_release(task->own.next_barrier);
}

void tool_barrier_end(bool is_cancelled) {
  struct tool_task *task = current_task();
  char *barriers = PEEK(task->region)->barriers;
  order_acquire(task->own.next_barrier);
  task->own.next_barrier = &barriers[task->own.next_barrier == barriers];
  end_wait(task->own.barrier_kind);
  notify(ompt_callback_sync_region, task->own.barrier_kind, ompt_scope_end);
  if (is_cancelled)
    tool_cancel(ompt_cancel_parallel | ompt_cancel_detected);
}

void tool_taskwait_begin(void) {
  notify(ompt_callback_sync_region, ompt_sync_region_taskwait, ompt_scope_begin);
  tool_dependence_wait_begin();
}

void tool_taskwait_end(void) {
  order_acquire(&current_task()->children);
  tool_dependence_wait_end();
  notify(ompt_callback_sync_region, ompt_sync_region_taskwait, ompt_scope_end);
}

// No sync_region: a race detector would take it for a wait for all the children.
void tool_dependence_wait_begin(void) {
  begin_wait(ompt_sync_region_taskwait, ompt_state_wait_taskwait, current_task());
}

void tool_dependence_wait_end(void) { end_wait(ompt_sync_region_taskwait); }

void tool_taskgroup_begin(void) {
  notify(ompt_callback_sync_region, ompt_sync_region_taskgroup, ompt_scope_begin);
}

void tool_taskgroup_wait_begin(const struct taskgroup *group) {
  begin_wait(ompt_sync_region_taskgroup, ompt_state_wait_taskgroup, group);
}

void tool_taskgroup_wait_end(const struct taskgroup *group) {
  order_acquire(group);
  end_wait(ompt_sync_region_taskgroup);
}

void tool_taskgroup_end(void) {
  notify(ompt_callback_sync_region, ompt_sync_region_taskgroup, ompt_scope_end);
}

void tool_reduction_begin(const void *source) {
  order_acquire(source);
  task_set_state(current_task(), ompt_state_work_reduction, NULL);
  notify(ompt_callback_reduction, ompt_sync_region_reduction, ompt_scope_begin);
}

void tool_reduction_end(const void *source) {
  notify(ompt_callback_reduction, ompt_sync_region_reduction, ompt_scope_end);
  task_resume(current_task());
  order_release(source);
}

// clang's code passes one more barrier on its way out of a cancelled region.
void tool_cancel(int flags) {
  struct tool_task *task = current_task();
  if (flags & ompt_cancel_parallel) {
    if (task->own.has_seen_cancel)
      return;
    task->own.has_seen_cancel = true;
  }
  NOTIFY(cancel, &task->own.data, flags, return_address_of(task));
}

void tool_flush(void) { NOTIFY(flush, &tool_self->data, return_address_of(current_task())); }

void tool_error_directive(bool is_fatal, const char *message, size_t length) {
  NOTIFY(error, is_fatal ? ompt_fatal : ompt_warning, message,
         message ? strnlen(message, length) : 0, return_address_of(current_task()));
}
