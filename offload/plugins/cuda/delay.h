// A kernel that only takes time, for `prepare_delay` and `delay` of the plugin table.
#pragma once

#include "cuda/driver.h"

plugin_error cuda_prepare_delay(struct plugin_device *handle);
plugin_error cuda_delay(struct plugin_queue *queue, int64_t *excess_ns);
void cuda_release_delay(struct cuda_device *device);
