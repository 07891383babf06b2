// Records what the devices do, with their own times.
#pragma once

#include "record/recorder.h"

// For totals, a GPU times only a sample of its work.
void devices_attach(ompt_function_lookup_t lookup, bool for_totals);
// For the span of a launch that the thread is reporting: names the kernel, and records its shape.
// Returns the id by which the device's record will refer to it.
ompt_id_t devices_describe_kernel(struct recorder *recorder, struct record *span);
// Whether the launch that is being reported is for a device with queues and clocks of its own.
bool devices_launch_is_for_gpu(void);
