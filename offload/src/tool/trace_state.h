// What trace.c and trace_entries.c share.
#pragma once

#include "tool/sampling.h"
#include "tool/trace.h"

// The list of the spans that the host has timed comes after those of the queues.
enum { HOST_LIST = MAX_QUEUES, SPAN_LISTS };

struct trace {
  struct device *device;
  atomic_bool is_recording;
  _Atomic uint64_t events;     // a bit for each ompt_callbacks_t that is wanted
  atomic_bool has_choice;      // the tool has said which it wants
  atomic_size_t waiting_spans; // in the lists

  // Recursive, since the tool may flush or stop from a buffer callback.
  pthread_mutex_t lock;
  ompt_callback_buffer_request_t request;
  ompt_callback_buffer_complete_t complete;
  bool is_in_callback;
  struct sampler *_Atomic sampler; // NULL if every operation is timed
  struct span_list {
    struct span *first, *last;
    int64_t latest_end_ns;
  } lists[SPAN_LISTS];
  ompt_record_ompt_t *buffer;
  size_t count, capacity; // in records
};

// NULL until the device has been initialized.
struct trace *trace_of(const struct device *device);
// Waits for the device, and hands the tool all its records.
void trace_flush(struct trace *trace);

// The low half of a record's thread_id is its queue's index plus one, or 0 if the host timed it.
// The high half counts the further operations that it stands for.
static inline int record_queue(const ompt_record_ompt_t *record) {
  return (int)(uint32_t)record->thread_id - 1;
}
static inline uint32_t record_weight(const ompt_record_ompt_t *record) {
  return 1 + (uint32_t)(record->thread_id >> 32);
}
