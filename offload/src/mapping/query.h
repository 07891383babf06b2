// Uses of the mapping table that belong to no construct. Each takes the lock itself.
#pragma once

#include "device/device.h"

// NULL if the address is not mapped.
void *query_device_address(struct device *device, const void *host);

// Mappings of memory that is not ours, which have no count. They fail if the range is taken,
// unless by the very same association.
bool query_declare(struct device *device, const void *host, void *address, size_t size,
                   const char *name);
bool query_associate(struct device *device, const void *host, void *address, size_t size);
bool query_disassociate(struct device *device, const void *host);
// Does nothing unless the variable is declared at that device address.
void query_undeclare(struct device *device, const void *host, const void *address);

// Before the program's memory in [begin, end) goes away.
void query_forget_names(struct device *device, uintptr_t begin, uintptr_t end);
// The device must be idle.
void query_unmap_all(struct device *device);

void query_print_table(struct device *device);
// Names the size asked for and what holds the memory.
failure query_out_of_memory(struct device *device, size_t size, const char *purpose);
