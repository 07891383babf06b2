// Writes AQL packets into a hardware queue that has one producer at a time.
#pragma once

#include "library.h"

bool amdgpu_packets_have_room(const hsa_queue_t *queue, uint32_t count);
// Each packet starts only when those before it are complete. There must be room for it.
void amdgpu_packets_put_dispatch(hsa_queue_t *queue, const hsa_kernel_dispatch_packet_t *packet);
// Holds the queue until both signals are 0. Any of the three may be the null signal.
void amdgpu_packets_put_barrier(hsa_queue_t *queue, hsa_signal_t first, hsa_signal_t second,
                                hsa_signal_t done);
// Signals once all earlier packets are complete and their writes are visible, whoever put them.
void amdgpu_packets_put_fence(hsa_queue_t *queue, hsa_signal_t done);
