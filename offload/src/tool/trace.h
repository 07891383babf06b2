// Device tracing: records of what a device has done, with its own times, in the tool's buffers.
//
// A span is a stretch of the device's work, and carries the records of the operations that it
// stands for. It waits in a list until the device has finished it. Whoever ends a construct, or
// flushes, moves the finished records into the tool's buffer.
#pragma once

#include "device/batch.h"

#include <omp-tools.h>

struct span;

void trace_create(struct device *device);
// Flushes, and stops until the tool starts it again.
void trace_stop(struct device *device);
// The entry points for a device.
ompt_interface_fn_t trace_lookup(const char *name);

// NULL unless the device is being traced. The functions below do nothing with NULL. A span that is
// never opened is an instant.
struct span *trace_create_span(struct device *device);
// The same for work of the device's own, or NULL if the trace is a sample that leaves it out.
// `kind` is equal for work that should take about as long, and 0 for work that is too long to leave
// out.
struct span *trace_sample_span(struct device *device, uint64_t kind);
// The span covers the steps that are added to `batch` until it is closed, or with no batch, the
// host's time. The host is to copy `staged_bytes` before it can add the first step.
void trace_open(struct span *span, struct batch *batch, size_t staged_bytes);
// The same for work that may go through other queues, and is then complete when the span is closed.
void trace_open_around(struct span *span, struct batch *batch);
void trace_close(struct span *span);
// The record has a plain type, and no times.
void trace_add(struct span *span, const ompt_record_ompt_t *record);
void trace_submit(struct span *span);

// Never waits for the device. May call the tool.
void trace_collect(struct device *device);
