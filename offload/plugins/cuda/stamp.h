// Times for device tracing. The first two functions are those of the plugin table.
#pragma once

#include "cuda/driver.h"

plugin_error cuda_stamp(struct plugin_queue *queue, struct plugin_stamp **stamp);
plugin_error cuda_read_stamps(struct plugin_device *device, struct plugin_stamp *const *stamps,
                              int count, int64_t *times_ns);
void cuda_release_anchor(struct cuda_device *device);
