// Allocation that tries everything before it gives up, and the program's own allocations.
#pragma once

#include "device/pool.h"

// May wait for the device, so hold no lock. Exhaustion gives success and NULL. The alignment is a
// power of two up to BLOCK_ALIGNMENT.
failure memory_take(struct device *device, enum memory_kind kind, size_t size, size_t alignment,
                    struct block **block);
// Aligned to BLOCK_ALIGNMENT. Exhaustion is a failure that names the purpose.
failure memory_require(struct device *device, enum memory_kind kind, size_t size,
                       const char *purpose, struct block **block);
void memory_trim(struct device *device);

// Whether the address is a device address already, which the host cannot touch. That covers memory
// from the program's own calls to the driver, and from other devices of the same kind. It asks the
// driver, which takes about 0.1 µs.
static inline bool memory_is_on_device(const struct device *device, const void *address) {
  return device->plugin->is_device_memory &&
         device->plugin->is_device_memory(device->handle, address);
}

failure memory_allocate_for_program(struct device *device, enum memory_kind kind, size_t size,
                                    void **address);
// False if the address is not that of a live allocation.
bool memory_free_for_program(struct device *device, void *address);
// Whether the bytes lie within one live allocation.
bool memory_is_programs(struct device *device, const void *address, size_t size);
// The bytes that the program holds.
size_t memory_held_by_program(struct device *device);
