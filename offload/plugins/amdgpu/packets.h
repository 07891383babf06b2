// AQL packets, and their way into a hardware queue, which the program may share through interop.
#pragma once

#include "library.h"

union amdgpu_packet {
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  uint32_t first_word; // holds the header
};

// Each of these starts only when the packets before it are complete.
union amdgpu_packet amdgpu_packet_dispatch(hsa_kernel_dispatch_packet_t dispatch);
// Holds the queue until both signals are 0. Any of the three may be the null signal.
union amdgpu_packet amdgpu_packet_barrier(hsa_signal_t first, hsa_signal_t second,
                                          hsa_signal_t done);
// Signals once all earlier packets are complete and their writes are visible, whoever put them.
union amdgpu_packet amdgpu_packet_fence(hsa_signal_t done);

// `index` is one that the caller has reserved. False while its slot holds an older packet.
bool amdgpu_packet_try_put(hsa_queue_t *queue, uint64_t index, const union amdgpu_packet *packet);
