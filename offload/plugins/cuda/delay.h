// Times brief work exactly, behind a kernel that only takes time.
#pragma once

#include "cuda/driver.h"

// The plugin table's `prepare_close_stamps`.
plugin_error cuda_prepare_delay(struct plugin_device *handle);
// Notes the stamp for the work that is about to be added: this copy, or with NULL a kernel.
void delay_and_note(struct plugin_queue *queue, struct plugin_stamp *stamp,
                    const struct plugin_copy *copy);
void cuda_release_delay(struct cuda_device *device);
