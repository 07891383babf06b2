#include "tool/targets.h"

#include "tool/callbacks.h"

#define SELECTED (*tomte_link_tool_target())

static ompt_id_t new_id(void) {
  static _Atomic ompt_id_t latest;
  return atomic_fetch_add_explicit(&latest, 1, memory_order_relaxed) + 1;
}

// With the EMI callbacks the ids are the tool's to choose.
static ompt_id_t id_of(const struct tool_target *target) {
  return IS_REGISTERED(target_emi) ? target->data.value : target->id;
}

void tool_target_init(struct tool_target *target, struct device *device, bool deferred) {
  *target = (struct tool_target){
      .device = device, .context = tomte_link_tool_context(), .deferred = deferred};
}

struct tool_target *tool_target_select(struct tool_target *target) {
  struct tool_target *before = SELECTED;
  atomic_signal_fence(memory_order_release);
  SELECTED = target;
  return before;
}

static void report_target(struct tool_target *target, ompt_scope_endpoint_t endpoint) {
  const struct tool_context *context = &target->context;
  int number = target->device->number;
  struct tool_target *outer = tool_target_select(target);
  if (IS_REGISTERED(target_emi))
    NOTIFY(target_emi, target->kind, endpoint, number, context->task, context->target_task,
           &target->data, context->return_address);
  else
    NOTIFY(target, target->kind, endpoint, number, context->task, target->id,
           context->return_address);
  tool_target_select(outer);

  struct span *span = trace_create_span(target->device);
  trace_add(span, &(ompt_record_ompt_t){.type = ompt_callback_target,
                                        .target_id = id_of(target),
                                        .record.target = {target->kind, endpoint, number,
                                                          context->task->value, id_of(target),
                                                          context->return_address}});
  trace_submit(span);
}

void tool_target_begin(struct tool_target *target, ompt_target_t kind) {
  target->kind = kind;
  target->id = new_id();
  report_target(target, ompt_scope_begin);
}

void tool_target_end(struct tool_target *target) {
  if (target->id)
    report_target(target, ompt_scope_end);
  trace_collect(target->device);
}

const void *tool_return_address(void) { return SELECTED->context.return_address; }

static struct span *create_span(void) { return trace_create_span(SELECTED->device); }

static bool uses_emi(const struct tool_operation *operation) {
  return operation->type ? IS_REGISTERED(target_data_op_emi) : IS_REGISTERED(target_submit_emi);
}

static void notify_emi(struct tool_operation *operation, ompt_scope_endpoint_t endpoint) {
  // The address of an allocation is its result.
  bool has_no_address =
      endpoint == ompt_scope_begin && (operation->type == ompt_target_data_alloc ||
                                       operation->type == ompt_target_data_alloc_async);
  if (operation->type)
    NOTIFY(target_data_op_emi, endpoint, SELECTED->context.target_task, &SELECTED->data,
           &operation->id, operation->type, (void *)operation->from, operation->from_device,
           has_no_address ? NULL : (void *)operation->to, operation->to_device, operation->bytes,
           SELECTED->context.return_address);
  else
    NOTIFY(target_submit_emi, endpoint, &SELECTED->data, &operation->id,
           operation->requested_teams);
}

static void notify_plain(const struct tool_operation *operation) {
  if (operation->type)
    NOTIFY(target_data_op, id_of(SELECTED), operation->id, operation->type, (void *)operation->from,
           operation->from_device, (void *)operation->to, operation->to_device, operation->bytes,
           SELECTED->context.return_address);
  else
    NOTIFY(target_submit, id_of(SELECTED), operation->id, operation->requested_teams);
}

void tool_operation_begin(struct tool_operation *operation) {
  enum { ASYNCHRONOUS = ompt_target_data_alloc_async - ompt_target_data_alloc };
  if (SELECTED->deferred && operation->type)
    operation->type += ASYNCHRONOUS;
  bool emi = uses_emi(operation);
  operation->id = emi ? ompt_id_none : new_id();
  SELECTED->operation = operation;
  if (emi)
    notify_emi(operation, ompt_scope_begin);
  else
    notify_plain(operation);
}

void tool_operation_end(struct tool_operation *operation, struct span *span) {
  struct tool_target *target = SELECTED;
  notify_emi(operation, ompt_scope_end);
  target->operation = NULL;
  ompt_record_ompt_t record = {.target_id = id_of(target)};
  if (operation->type) {
    record.type = ompt_callback_target_data_op;
    record.record.target_data_op =
        (ompt_record_target_data_op_t){.host_op_id = operation->id,
                                       .optype = operation->type,
                                       .src_addr = (void *)operation->from,
                                       .src_device_num = operation->from_device,
                                       .dest_addr = (void *)operation->to,
                                       .dest_device_num = operation->to_device,
                                       .bytes = operation->bytes,
                                       .codeptr_ra = target->context.return_address};
  } else {
    record.type = ompt_callback_target_submit;
    record.record.target_kernel = (ompt_record_target_kernel_t){
        operation->id, operation->requested_teams, operation->granted_teams, ompt_time_none};
  }
  trace_add(span, &record);
}

void tool_operation_instant(struct tool_operation operation) {
  tool_operation_begin(&operation);
  struct span *span = create_span();
  tool_operation_end(&operation, span);
  trace_submit(span); // NOLINT(clang-analyzer-core.StackAddressEscape): the end has cleared it
}

bool tool_wants_maps(void) { return IS_REGISTERED(target_map_emi) || IS_REGISTERED(target_map); }

void tool_maps(unsigned count, void **hosts, void **devices, size_t *sizes, unsigned *flags) {
  const void *return_address = SELECTED->context.return_address;
  if (IS_REGISTERED(target_map_emi))
    NOTIFY(target_map_emi, &SELECTED->data, count, hosts, devices, sizes, flags, return_address);
  else
    NOTIFY(target_map, id_of(SELECTED), count, hosts, devices, sizes, flags, return_address);
}

void tool_routine_begin(struct tool_routine *routine, struct device *device,
                        const struct tool_context *context, struct tool_operation operation) {
  tool_target_init(&routine->target, device, false);
  if (context)
    routine->target.context = *context;
  routine->target.deferred = routine->target.context.target_task != NULL;
  routine->outer = tool_target_select(&routine->target);
  routine->operation = operation;
  tool_operation_begin(&routine->operation);
  routine->span = create_span();
  trace_open(routine->span, NULL, 0);
}

void tool_routine_end(struct tool_routine *routine) {
  trace_close(routine->span);
  tool_operation_end(&routine->operation, routine->span);
  trace_submit(routine->span);
  tool_target_select(routine->outer);
  tool_target_end(&routine->target);
}

void tool_routine_instant(struct device *device, struct tool_operation operation) {
  struct tool_routine routine;
  tool_routine_begin(&routine, device, NULL, operation);
  tool_routine_end(&routine);
}

int tool_get_target_info(uint64_t *device_number, ompt_id_t *target_id, ompt_id_t *operation_id) {
  const struct tool_target *target = SELECTED;
  if (!target || !target->id)
    return false;
  *device_number = target->device->number;
  *target_id = id_of(target);
  *operation_id = target->operation ? target->operation->id : ompt_id_none;
  return true;
}

const char *tool_get_variable(void) {
  return SELECTED && SELECTED->operation ? SELECTED->operation->name : NULL;
}

bool tool_get_kernel(struct tool_kernel *kernel) {
  if (!SELECTED || !SELECTED->operation || !SELECTED->operation->kernel)
    return false;
  *kernel = *SELECTED->operation->kernel;
  return true;
}
