// Queues as CUDA streams. The functions are those of the plugin table.
#pragma once

#include "cuda/driver.h"

plugin_error cuda_create_queue(struct plugin_device *device, struct plugin_queue **queue);
void cuda_destroy_queue(struct plugin_queue *queue);
plugin_error cuda_copy(struct plugin_queue *queue, const struct plugin_copy *copy);
plugin_error cuda_copy_list(struct plugin_queue *queue, enum copy_direction direction,
                            const struct plugin_piece *pieces, size_t count);
plugin_error cuda_fill(struct plugin_queue *queue, void *address, uint8_t value, size_t size);
plugin_error cuda_launch(struct plugin_queue *queue, const struct plugin_launch *launch);
plugin_error cuda_launch_several(struct plugin_queue *queue, const struct plugin_launch *launches,
                                 size_t count);
void cuda_forget_launches(struct plugin_queue *queue);
plugin_error cuda_mark(struct plugin_queue *queue, uint64_t sequence);
plugin_error cuda_mark_lightly(struct plugin_queue *queue, uint64_t sequence);
void cuda_inquire(struct plugin_queue *queue);
uint64_t cuda_reached(struct plugin_queue *queue);
plugin_error cuda_follow(struct plugin_queue *queue, struct plugin_queue *other, uint64_t sequence);
plugin_error cuda_check(struct plugin_queue *queue);
void *cuda_native_queue(struct plugin_queue *queue);

struct cuda_device *cuda_queue_device(struct plugin_queue *queue);
// The stamp, unless it is NULL, is to be noted just before the next copy or launch.
void cuda_await_work(struct plugin_queue *queue, struct plugin_stamp *stamp);
