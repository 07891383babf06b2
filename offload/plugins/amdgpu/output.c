// The lock of stdout makes the consumers take turns. `consumed` advances only after a record is
// printed, so a thread learns without the lock how much of the output is out.
#include "output.h"

#include <stdbool.h>
#include <string.h>

static void take_bytes(struct device_output *ring, uint64_t position, void *to, size_t size) {
  size_t start = position % DEVICE_OUTPUT_CAPACITY;
  size_t first = size < DEVICE_OUTPUT_CAPACITY - start ? size : DEVICE_OUTPUT_CAPACITY - start;
  memcpy(to, ring->bytes + start, first);
  memcpy((char *)to + first, ring->bytes, size - first);
  memset(ring->bytes + start, 0, first);
  memset(ring->bytes, 0, size - first);
}

// False if there is no whole record at `consumed`.
static bool print_next(struct device_output *ring) {
  union {
    struct device_output_record record;
    unsigned char bytes[DEVICE_OUTPUT_MAX_RECORD];
  } copy;
  uint64_t position = __atomic_load_n(&ring->consumed, __ATOMIC_RELAXED);
  struct device_output_record *record = (void *)&ring->bytes[position % DEVICE_OUTPUT_CAPACITY];
  // Pairs with the kernel's store of the size.
  uint32_t size = __atomic_load_n(&record->size, __ATOMIC_ACQUIRE);
  if (size == 0 || size > sizeof copy || size % sizeof(uint64_t) != 0)
    return false;
  take_bytes(ring, position, &copy, size);
  copy.record.size = size;
  amdgpu_output_format(&copy.record, stdout);
  // Pairs with a kernel's wait for room, and with printed_end.
  __atomic_store_n(&ring->consumed, position + size, __ATOMIC_RELEASE);
  return true;
}

uint64_t amdgpu_output_end(const struct device_output *ring) {
  return __atomic_load_n(&ring->reserved, __ATOMIC_RELAXED);
}

static uint64_t printed_end(const struct device_output *ring) {
  return __atomic_load_n(&ring->consumed, __ATOMIC_ACQUIRE);
}

uint64_t amdgpu_output_print(struct device_output *ring) {
  uint64_t end = amdgpu_output_end(ring);
  if (printed_end(ring) < end && ftrylockfile(stdout) == 0) {
    while (printed_end(ring) < end && print_next(ring)) {
    }
    funlockfile(stdout);
  }
  return printed_end(ring);
}

void amdgpu_output_print_last(struct device_output *ring) {
  if (printed_end(ring) >= amdgpu_output_end(ring))
    return;
  flockfile(stdout);
  (void)amdgpu_output_print(ring);
  funlockfile(stdout);
}
