// The program's memory. Its addresses are the same in every run, and so are its cache lines.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The executable lies below HEAP_START. Memory from HEAP_END on is libc's, and is never timed.
#define HEAP_START (UINT64_C(1) << 32)
#define HEAP_END (UINT64_C(1) << 35)
enum { PAGE_BYTES = 4096 };

void heap_start(void);
// Zeroed, and never reused.
void *heap_take_pages(size_t bytes);
// The simulator's own memory, which is zeroed and takes room only where it is touched.
void *heap_reserve(void *address, size_t bytes);
