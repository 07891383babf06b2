// Allocation that tries everything before it gives up, and the program's own allocations.
#pragma once

#include "device/pool.h"

// May wait for the device, so hold no lock. Exhaustion gives success and NULL.
failure memory_take(struct device *device, enum memory_kind kind, size_t size,
                    struct block **block);
// Exhaustion is a failure that names the purpose.
failure memory_require(struct device *device, enum memory_kind kind, size_t size,
                       const char *purpose, struct block **block);
void memory_trim(struct device *device);

failure memory_allocate_for_program(struct device *device, enum memory_kind kind, size_t size,
                                    void **address);
// False if the address is not that of a live allocation.
bool memory_free_for_program(struct device *device, void *address);
// The bytes that the program holds.
size_t memory_held_by_program(struct device *device);
