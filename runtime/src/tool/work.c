#include "tool/work.h"

#include "tool/order.h"
#include "tool/records.h"

// The workers of gcc's combined constructs are in a loop before they have made any call.
static const void *construct_address(const struct tool_task *task) {
  return return_address_of(task) ? return_address_of(task) : PEEK(task->origin.return_address);
}

void tool_work_event(ompt_work_t kind, ompt_scope_endpoint_t endpoint, uint64_t count) {
  struct tool_task *task = current_task();
  NOTIFY(work, kind, endpoint, region_data(task), &task->own.data, count, construct_address(task));
}

void tool_work_begin(ompt_work_t kind, uint64_t count) {
  struct tool_task *task = current_task();
  tool_work_end();
  task->own.work = kind;
  task->own.chunk.iterations = count;
  tool_work_event(kind, ompt_scope_begin, count);
}

void tool_work_end(void) {
  struct tool_task *task = current_task();
  if (task->own.work)
    tool_work_event(task->own.work, ompt_scope_end, task->own.chunk.iterations);
  task->own.work = 0;
}

void tool_work_dispatch(uint64_t begin, uint64_t end) {
  struct tool_task *task = current_task();
  if (begin == end || task->own.work == ompt_work_sections)
    return;
  ompt_dispatch_chunk_t chunk = {begin, end - begin};
  NOTIFY(dispatch, region_data(task), &task->own.data,
         task->own.work == ompt_work_distribute ? ompt_dispatch_distribute_chunk
                                                : ompt_dispatch_ws_loop_chunk,
         (ompt_data_t){.ptr = &chunk});
}

void tool_section_dispatch(void) {
  struct tool_task *task = current_task();
  NOTIFY(dispatch, region_data(task), &task->own.data, ompt_dispatch_section,
         (ompt_data_t){.ptr = (void *)construct_address(task)});
}

void tool_masked(ompt_scope_endpoint_t endpoint) {
  struct tool_task *task = current_task();
  NOTIFY(masked, endpoint, region_data(task), &task->own.data, return_address_of(task));
}

void tool_doacross(const struct doacross *nest, ompt_dependence_type_t type,
                   const int64_t *iteration) {
  ompt_dependence_t items[nest->dimension_count + 1];
  const void *point = nest->shared;
  for (int i = 0; i < nest->dimension_count; i++) {
    items[i] = (ompt_dependence_t){{.value = iteration[i]}, type};
    point = order_point(point, iteration[i]);
  }
  task_resume(current_task());
  (type == ompt_dependence_type_source ? order_release : order_acquire)(point);
  NOTIFY(dependences, &current_task()->own.data, items, nest->dimension_count);
}
