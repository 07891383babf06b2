// Times for device tracing. The first three functions are those of the plugin table.
#pragma once

#include "cuda/driver.h"

plugin_error cuda_stamp(struct plugin_queue *queue, struct plugin_stamp **stamp);
plugin_error cuda_stamp_closely(struct plugin_queue *queue, struct plugin_stamp **stamp);
plugin_error cuda_read_stamps(struct plugin_device *device, struct plugin_stamp *const *stamps,
                              int count, int64_t *times_ns);
// Puts the stamp in the stream. It is read as so much later than the stream passes it.
void stamp_note(struct plugin_queue *queue, struct plugin_stamp *stamp, int64_t early_ns);
void cuda_release_anchor(struct cuda_device *device);
