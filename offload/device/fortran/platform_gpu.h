// Include fortran/platform.h, not this file.
#ifndef TOMTE_FORTRAN_PLATFORM_GPU_H
#define TOMTE_FORTRAN_PLATFORM_GPU_H

#include "base/fault.h"
#include "base/heap.h"
#include "device_abi.h"
#include "gpu/gpu.h"
#include "libc/print.h"

// Neighbouring threads take neighbouring iterations, whose memory accesses then coalesce.
enum { THREADS_INTERLEAVE = true };

void *malloc(size_t size);
void free(void *memory);

INLINE uint32_t team_number(void) { return gpu_block(); }
INLINE uint32_t team_count(void) { return gpu_block_count(); }
INLINE uint64_t exchangeable_index(uint64_t index, uint64_t total) {
  return gpu_exchangeable_index(index, total);
}
INLINE void *require_memory(size_t size) { return tomte_heap_require(size); }
INLINE void print_text(const char *text) { tomte_print("%s", (const void *)&text); }

#define fail_with_text(text) fail_with("%s", 0, text, "", "")
#define stop_with_status(status, text)                                                             \
  fail_with(DEVICE_STOP_PREFIX "%u %s", (uint8_t)(status), text, "", "")

#endif
