#include "packets.h"

#include <string.h>

enum { PACKET_BYTES = 64 };
_Static_assert(sizeof(hsa_kernel_dispatch_packet_t) == PACKET_BYTES, "AQL's layout");
_Static_assert(sizeof(hsa_barrier_and_packet_t) == PACKET_BYTES, "AQL's layout");

// The read index may trail the completion signals, so they do not prove that a slot is free.
bool amdgpu_packets_have_room(const hsa_queue_t *queue, uint32_t count) {
  uint64_t read = hsa.queue_load_read_index_scacquire(queue);
  return hsa.queue_load_write_index_relaxed(queue) + count - read <= queue->size;
}

static uint32_t header_for(hsa_packet_type_t type, hsa_fence_scope_t scope) {
  return type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
         scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

// The packet processor may take a packet as soon as its header is valid, doorbell or not.
static void put(hsa_queue_t *queue, const void *packet, uint32_t first_word) {
  uint64_t index = hsa.queue_add_write_index_relaxed(queue, 1);
  uint32_t *slot = (uint32_t *)((char *)queue->base_address + index % queue->size * PACKET_BYTES);
  memcpy(slot + 1, (const char *)packet + sizeof *slot, PACKET_BYTES - sizeof *slot);
  __atomic_store_n(slot, first_word, __ATOMIC_RELEASE);
  hsa.signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

// The host and the copy engines are outside the GPU's caches, hence the system scope.
void amdgpu_packets_put_dispatch(hsa_queue_t *queue, const hsa_kernel_dispatch_packet_t *packet) {
  uint32_t header = header_for(HSA_PACKET_TYPE_KERNEL_DISPATCH, HSA_FENCE_SCOPE_SYSTEM);
  put(queue, packet, header | (uint32_t)packet->setup << 16);
}

// A barrier needs no fences: each kernel acquires and releases for itself.
void amdgpu_packets_put_barrier(hsa_queue_t *queue, hsa_signal_t first, hsa_signal_t second,
                                hsa_signal_t done) {
  hsa_barrier_and_packet_t packet = {.dep_signal = {first, second}, .completion_signal = done};
  put(queue, &packet, header_for(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_NONE));
}

void amdgpu_packets_put_fence(hsa_queue_t *queue, hsa_signal_t done) {
  hsa_barrier_and_packet_t packet = {.completion_signal = done};
  put(queue, &packet, header_for(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_SYSTEM));
}
