// The entry points that a tool looks up for a device. A cursor is the index of a record.
#include "tool/trace_state.h"

#include "tomte_link_tool.h"
#include "tool/hook.h"

static int ompt_get_device_num_procs(ompt_device_t *handle) {
  const struct device *device = handle;
  return device->plugin->runs_host_code ? tomte_link_cpu_count()
                                        : (int)device->properties.multiprocessors;
}

static ompt_device_time_t ompt_get_device_time(ompt_device_t *device) {
  (void)device;
  return now_ns();
}

// The scale of omp_get_wtime.
static double ompt_translate_time(ompt_device_t *device, ompt_device_time_t time) {
  (void)device;
  return (double)time * 1e-9;
}

#define BIT(event) ((uint64_t)1 << ompt_callback_##event)

// Code on the device reports nothing itself. Until the tool enables an event, it gets them all.
static ompt_set_result_t ompt_set_trace_ompt(ompt_device_t *device, unsigned enable,
                                             unsigned event) {
  const uint64_t plain = BIT(target) | BIT(target_data_op) | BIT(target_submit);
  const uint64_t emi = BIT(target_emi) | BIT(target_data_op_emi) | BIT(target_submit_emi);
  if (!device || event > ompt_callback_error)
    return ompt_set_error;
  uint64_t chosen = (event ? (uint64_t)1 << event : UINT64_MAX) & (plain | emi);
  if (!chosen)
    return ompt_set_never;
  struct trace *trace = trace_of(device);
  lock(&trace->lock);
  uint64_t events = atomic_load_explicit(&trace->events, memory_order_relaxed);
  if (!atomic_exchange_explicit(&trace->has_choice, true, memory_order_relaxed) && !enable)
    events = plain | emi;
  enum { TO_EMI = ompt_callback_target_emi - ompt_callback_target };
  uint64_t both_forms = chosen | (chosen & plain) << TO_EMI | (chosen & emi) >> TO_EMI;
  atomic_store_explicit(&trace->events, enable ? events | chosen : events & ~both_forms,
                        memory_order_relaxed);
  unlock(&trace->lock);
  return ompt_set_always;
}

static int ompt_start_trace(ompt_device_t *device, ompt_callback_buffer_request_t request,
                            ompt_callback_buffer_complete_t complete) {
  if (!device || !request || !complete)
    return false;
  struct trace *trace = trace_of(device);
  lock(&trace->lock);
  trace->request = request;
  trace->complete = complete;
  atomic_store_explicit(&trace->is_recording, true, memory_order_relaxed);
  unlock(&trace->lock);
  return true;
}

// From now on the device has records only for a sample of its kernels and copies, and regions run
// ahead as they would without a tool. False if that gains nothing on this device.
static int tomte_sample_trace(ompt_device_t *handle) {
  struct device *device = handle;
  struct trace *trace = trace_of(device);
  lock(&trace->lock);
  bool samples =
      device->plugin->stamp_closely && !device->plugin->prepare_close_stamps(device->handle);
  if (samples && !trace->sampler)
    trace->sampler = host_allocate_zeroed(1, sizeof *trace->sampler);
  unlock(&trace->lock);
  if (samples)
    atomic_store_explicit(&tool_only_samples, true, memory_order_relaxed);
  return samples;
}

static int ompt_pause_trace(ompt_device_t *device, int begin_pause) {
  if (!device)
    return false;
  struct trace *trace = trace_of(device);
  lock(&trace->lock);
  bool has_started = trace->request != NULL;
  atomic_store_explicit(&trace->is_recording, has_started && !begin_pause, memory_order_relaxed);
  unlock(&trace->lock);
  return has_started;
}

static int ompt_flush_trace(ompt_device_t *device) {
  if (device)
    trace_flush(trace_of(device));
  return device != NULL;
}

static int ompt_stop_trace(ompt_device_t *device) {
  if (device)
    trace_stop(device);
  return device != NULL;
}

static int ompt_advance_buffer_cursor(ompt_device_t *device, ompt_buffer_t *buffer, size_t size,
                                      ompt_buffer_cursor_t current, ompt_buffer_cursor_t *next) {
  (void)device;
  *next = current + 1;
  return buffer && *next < size / sizeof(ompt_record_ompt_t);
}

static ompt_record_t ompt_get_record_type(ompt_buffer_t *buffer, ompt_buffer_cursor_t current) {
  (void)current;
  return buffer ? ompt_record_ompt : ompt_record_invalid;
}

static ompt_record_ompt_t *ompt_get_record_ompt(ompt_buffer_t *buffer,
                                                ompt_buffer_cursor_t current) {
  return buffer ? (ompt_record_ompt_t *)buffer + current : NULL;
}

// No device has native records.

static ompt_set_result_t ompt_set_trace_native(ompt_device_t *device, int enable, int flags) {
  (void)device, (void)enable, (void)flags;
  return ompt_set_never;
}

static void *ompt_get_record_native(ompt_buffer_t *buffer, ompt_buffer_cursor_t current,
                                    ompt_id_t *host_op_id) {
  (void)buffer, (void)current, (void)host_op_id;
  return NULL;
}

static ompt_record_abstract_t *ompt_get_record_abstract(void *native_record) {
  (void)native_record;
  return NULL;
}

ompt_interface_fn_t trace_lookup(const char *name) {
  static const struct tool_entry entries[] = {
      TOOL_ENTRY(ompt_get_device_num_procs),
      TOOL_ENTRY(ompt_get_device_time),
      TOOL_ENTRY(ompt_translate_time),
      TOOL_ENTRY(ompt_set_trace_ompt),
      TOOL_ENTRY(ompt_set_trace_native),
      TOOL_ENTRY(ompt_start_trace),
      TOOL_ENTRY(ompt_pause_trace),
      TOOL_ENTRY(ompt_flush_trace),
      TOOL_ENTRY(ompt_stop_trace),
      TOOL_ENTRY(ompt_advance_buffer_cursor),
      TOOL_ENTRY(ompt_get_record_type),
      TOOL_ENTRY(ompt_get_record_ompt),
      TOOL_ENTRY(ompt_get_record_native),
      TOOL_ENTRY(ompt_get_record_abstract),
      {"tomte_get_record_queue", (ompt_interface_fn_t)record_queue},
      {"tomte_get_record_weight", (ompt_interface_fn_t)record_weight},
      TOOL_ENTRY(tomte_sample_trace),
      {0}};
  return tool_entry_find(entries, name);
}
