#include "tool/trace_state.h"

#include "base/list.h"
#include "device/wait.h"

#include <stdlib.h>

// After a close stamp the device is kept busy for about the first. Staging comes before that.
enum { SLOWEST_SUBMISSION_NS = 35 * MICROSECOND, BYTES_STAGED_IN_NS = 4 };

struct span {
  struct completion completion; // of its last step
  struct span *next;
  struct trace *trace;
  struct batch *batch; // until it is closed
  device_ticket ticket;
  struct plugin_stamp *stamps[2];
  int stamp_count;
  uint32_t weight;       // 0 unless the trace is a sample
  int64_t submission_ns; // that the host may take without keeping the device waiting
  int64_t times_ns[2];   // as the host sees them, which is all there is without stamps
  LIST(ompt_record_ompt_t) records;
};

static struct trace *_Atomic traces[MAX_DEVICES];

// Pairs with trace_create.
struct trace *trace_of(const struct device *device) {
  return device ? atomic_load_explicit(&traces[device->number], memory_order_acquire) : NULL;
}

// The parent reports what was done before the fork.
static void reset_in_child(void) {
  for (int number = 0; number < device_count(); number++) {
    struct trace *trace = trace_of(device_at(number));
    if (!trace)
      continue;
    trace->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    trace->is_in_callback = false;
    trace->count = 0;
    for (int list = 0; list < SPAN_LISTS; list++)
      trace->lists[list] = (struct span_list){0};
  }
}

static void prepare_for_fork(void) { pthread_atfork(NULL, NULL, reset_in_child); }

void trace_create(struct device *device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_for_fork);
  if (trace_of(device))
    return;
  struct trace *trace = host_allocate(sizeof *trace);
  *trace = (struct trace){.device = device, .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
  atomic_store_explicit(&traces[device->number], trace, memory_order_release);
}

static void add_stamp(struct span *span, struct plugin_queue *queue, bool is_close) {
  const struct plugin *plugin = span->trace->device->plugin;
  __auto_type stamp = is_close ? plugin->stamp_closely : plugin->stamp;
  if (stamp && !stamp(queue, &span->stamps[span->stamp_count]))
    span->stamp_count++;
}

static struct trace *trace_if_recording(const struct device *device) {
  struct trace *trace = trace_of(device);
  return trace && atomic_load_explicit(&trace->is_recording, memory_order_relaxed) ? trace : NULL;
}

static struct span *new_span(struct trace *trace) {
  struct span *span = host_allocate_zeroed(1, sizeof *span);
  span->trace = trace;
  span->times_ns[0] = span->times_ns[1] = now_ns();
  return span;
}

struct span *trace_create_span(struct device *device) {
  struct trace *trace = trace_if_recording(device);
  return trace && !trace->sampler ? new_span(trace) : NULL;
}

struct span *trace_sample_span(struct device *device, uint64_t kind) {
  struct trace *trace = trace_if_recording(device);
  if (!trace || !trace->sampler)
    return trace_create_span(device);
  lock(&trace->lock);
  uint32_t weight = !trace->sampler ? 0 : kind ? sampler_choose(trace->sampler, kind, now_ns()) : 1;
  unlock(&trace->lock);
  struct span *span = weight ? new_span(trace) : NULL;
  if (span)
    span->weight = weight;
  return span;
}

static void open_span(struct span *span, struct batch *batch, bool is_close) {
  span->times_ns[0] = now_ns();
  if (batch && span->trace->device->plugin->is_asynchronous) {
    span->batch = batch;
    bool is_idle = !batch_pending(batch);
    struct plugin_queue *queue = batch_begin_step(batch);
    if (is_close)
      span->times_ns[0] = now_ns();
    add_stamp(span, queue, is_close);
    batch_end_step(batch);
    batch->lone_stamp = is_idle ? batch->ticket : 0;
  }
}

void trace_open(struct span *span, struct batch *batch, size_t staged_bytes) {
  if (!span)
    return;
  span->submission_ns = SLOWEST_SUBMISSION_NS + (int64_t)staged_bytes / BYTES_STAGED_IN_NS;
  open_span(span, batch, span->weight != 0);
}

// A close stamp would wait for the batch's next step, which comes only after this work.
void trace_open_around(struct span *span, struct batch *batch) {
  if (!span)
    return;
  span->submission_ns = INT64_MAX;
  open_span(span, batch, false);
}

static void note_end(struct completion *completion) {
  CONTAINER_OF(completion, struct span, completion)->times_ns[1] = now_ns();
}

void trace_close(struct span *span) {
  if (!span)
    return;
  struct batch *batch = span->batch;
  if (!batch) {
    note_end(&span->completion);
    return;
  }
  add_stamp(span, batch_begin_step(batch), false);
  // The device has waited for the host, which says nothing about other operations of this kind.
  if (span->weight && now_ns() - span->times_ns[0] > span->submission_ns)
    span->weight = 1;
  span->completion =
      (struct completion){.sequence = queue_submitted(batch->queue) + 1, .retire = note_end};
  queue_add_completion(batch->queue, &span->completion);
  batch_end_step(batch);
  span->ticket = batch->ticket;
  if (span->stamp_count < 2)
    ticket_mark(span->ticket);
}

static ompt_callbacks_t emi_form(ompt_callbacks_t plain) {
  return plain + (ompt_callback_target_emi - ompt_callback_target);
}

// A tool that has asked for the EMI form alone gets records of that type.
void trace_add(struct span *span, const ompt_record_ompt_t *record) {
  if (!span)
    return;
  const struct trace *trace = span->trace;
  uint64_t events = atomic_load_explicit(&trace->has_choice, memory_order_relaxed)
                        ? atomic_load_explicit(&trace->events, memory_order_relaxed)
                        : UINT64_MAX;
  ompt_callbacks_t type = events >> record->type & 1 ? record->type : emi_form(record->type);
  if (events >> type & 1) {
    ompt_record_ompt_t *copy = APPEND(&span->records);
    *copy = *record;
    copy->type = type;
  }
}

void trace_submit(struct span *span) {
  if (!span)
    return;
  struct trace *trace = span->trace;
  struct span_list *list = &trace->lists[span->ticket ? ticket_queue(span->ticket) : HOST_LIST];
  lock(&trace->lock);
  list->last = *(list->first ? &list->last->next : &list->first) = span;
  atomic_fetch_add_explicit(&trace->waiting_spans, 1, memory_order_relaxed);
  unlock(&trace->lock);
}

static void hand_over_buffer(struct trace *trace) {
  if (!trace->buffer)
    return;
  trace->complete(trace->device->number, trace->buffer, trace->count * sizeof *trace->buffer, 0,
                  true);
  trace->buffer = NULL;
  trace->count = 0;
}

// A tool that has no buffer to give loses the record.
static void write_record(struct trace *trace, const ompt_record_ompt_t *record) {
  if (!trace->buffer) {
    size_t bytes = 0;
    ompt_buffer_t *buffer = NULL;
    trace->request(trace->device->number, &buffer, &bytes);
    trace->buffer = bytes ? buffer : NULL;
    trace->capacity = bytes / sizeof *record;
  }
  if (trace->buffer && trace->count < trace->capacity)
    trace->buffer[trace->count++] = *record;
  if (trace->count == trace->capacity)
    hand_over_buffer(trace);
}

// Without stamps, the work began when it was submitted or when the queue became free.
static void settle_times(struct span *span, struct span_list *list) {
  const struct device *device = span->trace->device;
  int64_t stamped[2];
  if (span->stamp_count &&
      !device->plugin->read_stamps(device->handle, span->stamps, span->stamp_count, stamped) &&
      span->stamp_count == 2) {
    span->times_ns[0] = stamped[0];
    span->times_ns[1] = (int64_t)larger(stamped[1], stamped[0] + 1);
  } else if (span->ticket) {
    span->weight = span->weight != 0; // the host's times are too long to stand for others
    span->times_ns[0] =
        (int64_t)smaller(larger(span->times_ns[0], list->latest_end_ns), span->times_ns[1]);
  }
  list->latest_end_ns = span->times_ns[1];
}

static bool is_data_operation(const ompt_record_ompt_t *record) {
  return record->type == ompt_callback_target_data_op ||
         record->type == ompt_callback_target_data_op_emi;
}

static size_t bytes_in(const ompt_record_ompt_t *record) {
  return is_data_operation(record) ? record->record.target_data_op.bytes : 0;
}

// Copies that have travelled together divide the span's time by their sizes.
static void write_span(struct span *span) {
  size_t bytes = 0, done = 0;
  FOR_EACH(record, &span->records) { bytes += bytes_in(record); }
  double ns_per_byte = bytes ? (double)(span->times_ns[1] - span->times_ns[0]) / (double)bytes : 0;
  FOR_EACH(record, &span->records) {
    record->time = span->times_ns[0] + (int64_t)(ns_per_byte * (double)done);
    done += bytes_in(record);
    record->thread_id = span->ticket ? ticket_queue(span->ticket) + 1 : 0;
    record->thread_id |= (uint64_t)(larger(span->weight, 1) - 1) << 32;
    if (is_data_operation(record))
      record->record.target_data_op.end_time =
          done == bytes ? span->times_ns[1]
                        : span->times_ns[0] + (int64_t)(ns_per_byte * (double)done);
    if (record->type == ompt_callback_target_submit ||
        record->type == ompt_callback_target_submit_emi)
      record->record.target_kernel.end_time = span->times_ns[1];
    write_record(span->trace, record);
  }
  free(span->records.items);
  free(span);
}

static void collect(struct trace *trace, bool hands_over) {
  lock(&trace->lock);
  if (!trace->is_in_callback) {
    trace->is_in_callback = true;
    for (struct span_list *list = trace->lists; list < trace->lists + SPAN_LISTS; list++) {
      for (struct span *span; (span = list->first) && ticket_complete(span->ticket);) {
        list->first = span->next;
        atomic_fetch_sub_explicit(&trace->waiting_spans, 1, memory_order_relaxed);
        settle_times(span, list);
        write_span(span);
      }
    }
    if (hands_over)
      hand_over_buffer(trace);
    trace->is_in_callback = false;
  }
  unlock(&trace->lock);
}

void trace_collect(struct device *device) {
  struct trace *trace = trace_if_recording(device);
  if (trace && atomic_load_explicit(&trace->waiting_spans, memory_order_relaxed))
    collect(trace, false);
}

void trace_flush(struct trace *trace) {
  lock(&trace->lock);
  bool has_started = trace->request != NULL;
  unlock(&trace->lock);
  if (!has_started || trace->device->lost_in_fork)
    return;
  wait_for_device(trace->device);
  collect(trace, true);
}

void trace_stop(struct device *device) {
  struct trace *trace = trace_of(device);
  if (!trace)
    return;
  atomic_store_explicit(&trace->is_recording, false, memory_order_relaxed);
  trace_flush(trace);
  lock(&trace->lock);
  free(atomic_exchange(&trace->sampler, NULL));
  unlock(&trace->lock);
}
