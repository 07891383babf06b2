// An in-order queue of copies and kernels. plugin.h gives the meaning of each function.
#pragma once

#include "device.h"

struct amdgpu_queue;

plugin_error amdgpu_queue_create(struct amdgpu_device *device, struct amdgpu_queue **queue);
void amdgpu_queue_destroy(struct amdgpu_queue *queue);
plugin_error amdgpu_queue_copy(struct amdgpu_queue *queue, void *to, const void *from, size_t size);
plugin_error amdgpu_queue_fill(struct amdgpu_queue *queue, char *address, uint8_t value,
                               size_t size);
plugin_error amdgpu_queue_launch(struct amdgpu_queue *queue, const struct plugin_launch *launch);
plugin_error amdgpu_queue_follow(struct amdgpu_queue *queue, struct amdgpu_queue *other,
                                 uint64_t sequence);
plugin_error amdgpu_queue_mark(struct amdgpu_queue *queue, uint64_t sequence);
uint64_t amdgpu_queue_reached(struct amdgpu_queue *queue);
plugin_error amdgpu_queue_check(struct amdgpu_queue *queue);
// From then on a mark also waits for the packets that the program puts in the hardware queue.
hsa_queue_t *amdgpu_queue_lend(struct amdgpu_queue *queue);
