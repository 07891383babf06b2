#include "record/devices.h"

#include "support/attach.h"
#include "tomte_link_tool.h"

#include <stdio.h>
#include <stdlib.h>

// A buffer is lost in a crash, so it is small.
enum { MOST_DEVICES = 64, BUFFER_BYTES = 64 * sizeof(ompt_record_ompt_t) };

typedef int (*tomte_get_record_queue_t)(const ompt_record_ompt_t *record);
typedef uint32_t (*tomte_get_record_weight_t)(const ompt_record_ompt_t *record);
typedef int (*tomte_sample_trace_t)(ompt_device_t *device);

static struct device {
  ompt_device_t *handle;
  ompt_get_record_ompt_t get_record;
  ompt_advance_buffer_cursor_t advance;
  tomte_get_record_queue_t get_queue;
  tomte_get_record_weight_t get_weight;
  bool is_sampled;
} devices[MOST_DEVICES];

static bool (*get_kernel)(struct tool_kernel *kernel);
static bool needs_only_totals;

// Tomte's devices give times on the host's monotonic clock.
static void add_record(int number, const ompt_record_ompt_t *record) {
  int queue = devices[number].get_queue(record);
  // A sample on no stream is of a copy that took none of the device's time.
  if (queue < 0 && devices[number].is_sampled)
    queue = 0;
  struct record span = {RECORD_SPAN, .thread = record_stream(number, queue),
                        .begin = (int64_t)record->time};
  if (record->type == ompt_callback_target_submit ||
      record->type == ompt_callback_target_submit_emi) {
    const struct record *kernel = (const struct record *)record->record.target_kernel.host_op_id;
    if (!kernel)
      return;
    span.kind = ACTIVITY_KERNEL;
    span.code = kernel->code;
    span.name = kernel->name;
    span.span.teams = record->record.target_kernel.granted_num_teams;
    span.span.end = (int64_t)record->record.target_kernel.end_time;
  } else if (record->type == ompt_callback_target_data_op ||
             record->type == ompt_callback_target_data_op_emi) {
    const ompt_record_target_data_op_t *copy = &record->record.target_data_op;
    span.kind = activity_of_data_op(copy->optype, copy->src_device_num, copy->dest_device_num);
    span.code = (uintptr_t)copy->codeptr_ra;
    span.name = copy->host_op_id;
    span.span.end = (int64_t)copy->end_time;
    span.span.bytes = copy->bytes;
  }
  // What ran on no stream ran on the thread that asked for it, which has recorded it.
  if (span.kind != ACTIVITY_NONE && queue >= 0)
    recorder_add_device_span(&span, devices[number].get_weight(record));
}

static void on_buffer_request(UNUSED int number, ompt_buffer_t **buffer, size_t *bytes) {
  *buffer = allocate(*bytes = BUFFER_BYTES);
}

static void on_buffer_complete(int number, ompt_buffer_t *buffer, size_t bytes,
                               ompt_buffer_cursor_t cursor, int owned) {
  const struct device *device = &devices[number];
  for (bool more = bytes > 0; more;
       more = device->advance(device->handle, buffer, bytes, cursor, &cursor))
    add_record(number, device->get_record(buffer, cursor));
  if (owned)
    free(buffer);
}

static void on_device_initialize(int number, UNUSED const char *type, ompt_device_t *handle,
                                 ompt_function_lookup_t lookup, UNUSED const char *documentation) {
  if (number >= MOST_DEVICES || !lookup || !LOOK_UP(lookup, tomte_get_record_queue))
    return;
  devices[number] =
      (struct device){handle,
                      LOOK_UP(lookup, ompt_get_record_ompt),
                      LOOK_UP(lookup, ompt_advance_buffer_cursor),
                      LOOK_UP(lookup, tomte_get_record_queue),
                      LOOK_UP(lookup, tomte_get_record_weight),
                      needs_only_totals && LOOK_UP(lookup, tomte_sample_trace)(handle)};
  LOOK_UP(lookup, ompt_set_trace_ompt)(handle, true, ompt_callback_target_submit_emi);
  LOOK_UP(lookup, ompt_set_trace_ompt)(handle, true, ompt_callback_target_data_op_emi);
  LOOK_UP(lookup, ompt_start_trace)(handle, on_buffer_request, on_buffer_complete);
}

void devices_attach(ompt_function_lookup_t lookup, bool for_totals) {
  needs_only_totals = for_totals;
  get_kernel = (bool (*)(struct tool_kernel *))lookup("tomte_get_kernel");
  ATTACH(device_initialize);
}

bool devices_launch_is_for_gpu(void) {
  struct tool_kernel launch;
  return get_kernel && get_kernel(&launch) && launch.mode;
}

ompt_id_t devices_describe_kernel(struct recorder *recorder, struct record *span) {
  struct tool_kernel launch;
  if (!get_kernel || !get_kernel(&launch))
    return 0;
  struct key key = {span->code, (uintptr_t)launch.name, 0};
  struct kernel_shape *shape = table_get(&recorder->kernels, key);
  if (!shape) {
    struct record record = {RECORD_KERNEL, .code = span->code,
                            .name = log_know_name(&recorder->log, launch.name)};
    if (!(shape = log_append_with(&recorder->log, record, sizeof *shape)))
      return 0;
    table_put(&recorder->kernels, key, shape);
  }
  if ((uint64_t)launch.teams * launch.threads > (uint64_t)shape->teams * shape->threads) {
    *shape = (struct kernel_shape){
        launch.teams,       launch.threads,        launch.requested_teams, launch.registers,
        launch.local_bytes, launch.resident_teams, launch.device_threads,  ""};
    snprintf(shape->mode, sizeof shape->mode, "%s", launch.mode);
  }
  const struct record *record = (const struct record *)shape - 1;
  span->name = record->name;
  return (uintptr_t)record;
}
