// The device's heap, shared by all threads, kernels and images.
#ifndef TOMTE_DEVICE_HEAP_H
#define TOMTE_DEVICE_HEAP_H

#include <stddef.h>

enum { HEAP_ALIGNMENT = 16 };

// NULL if there is no room. The alignment is a power of two.
void *tomte_heap_allocate(size_t size, size_t alignment);

// For memory that the program cannot do without: ends the kernel if there is no room.
void *tomte_heap_require(size_t size);
void *tomte_heap_require_zeroed(size_t size);

// The memory may be NULL.
void tomte_heap_free(void *memory);

// How many bytes may be used from this address on.
size_t tomte_heap_usable_size(const void *memory);

#endif
