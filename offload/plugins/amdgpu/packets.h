// Writes AQL packets into a hardware queue that has one producer at a time.
#pragma once

#include "library.h"

struct packet_writer {
  hsa_queue_t *queue;
  uint64_t written;
};

bool amdgpu_packets_have_room(const struct packet_writer *writer, uint32_t count);
// Each packet starts only when those before it are complete. There must be room for it.
void amdgpu_packets_put_dispatch(struct packet_writer *writer,
                                 const hsa_kernel_dispatch_packet_t *packet);
// Holds the queue until both signals are 0. Any of the three may be the null signal.
void amdgpu_packets_put_barrier(struct packet_writer *writer, hsa_signal_t first,
                                hsa_signal_t second, hsa_signal_t done);
