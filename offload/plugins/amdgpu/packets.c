#include "packets.h"

#include <string.h>

_Static_assert(sizeof(union amdgpu_packet) == 64, "AQL's layout");

static uint16_t header_for(hsa_packet_type_t type, hsa_fence_scope_t scope) {
  return type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
         scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

// The host and the copy engines are outside the GPU's caches, hence the system scope.
union amdgpu_packet amdgpu_packet_dispatch(hsa_kernel_dispatch_packet_t dispatch) {
  dispatch.header = header_for(HSA_PACKET_TYPE_KERNEL_DISPATCH, HSA_FENCE_SCOPE_SYSTEM);
  return (union amdgpu_packet){.dispatch = dispatch};
}

// A barrier needs no fences: each kernel acquires and releases for itself.
union amdgpu_packet amdgpu_packet_barrier(hsa_signal_t first, hsa_signal_t second,
                                          hsa_signal_t done) {
  uint16_t header = header_for(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_NONE);
  return (union amdgpu_packet){
      .barrier = {.header = header, .dep_signal = {first, second}, .completion_signal = done}};
}

union amdgpu_packet amdgpu_packet_fence(hsa_signal_t done) {
  uint16_t header = header_for(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_SYSTEM);
  return (union amdgpu_packet){.barrier = {.header = header, .completion_signal = done}};
}

bool amdgpu_packet_try_put(hsa_queue_t *queue, uint64_t index, const union amdgpu_packet *packet) {
  // The read index may trail the completion signals, so they do not prove that a slot is free.
  if (index - hsa.queue_load_read_index_scacquire(queue) >= queue->size)
    return false;
  union amdgpu_packet *slot = (union amdgpu_packet *)queue->base_address + index % queue->size;
  // The packet processor may take a packet as soon as its header is valid, doorbell or not.
  size_t head = sizeof slot->first_word;
  memcpy((char *)slot + head, (const char *)packet + head, sizeof *slot - head);
  __atomic_store_n(&slot->first_word, packet->first_word, __ATOMIC_RELEASE);
  hsa.signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
  return true;
}
