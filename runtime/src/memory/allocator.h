// Allocators and their traits. A handle is a predefined number or the address of a record.
#pragma once

#include "os/pages.h"

#include <omp.h>
#include <stdatomic.h>

// gcc and older releases of LLVM number the default memory space 0. Both numbers are accepted.
#define DEFAULT_SPACE_OF_LLVM ((omp_memspace_handle_t)99)

// Every predefined memory space of the host is ordinary memory.
enum memory_kind {
  MEMORY_ORDINARY,
  MEMORY_TARGET_HOST,
  MEMORY_TARGET_SHARED,
  MEMORY_TARGET_DEVICE
};

enum fallback { FALLBACK_DEFAULT_MEMORY, FALLBACK_NULL, FALLBACK_ABORT, FALLBACK_ALLOCATOR };

struct allocator {
  enum memory_kind kind;
  enum page_layout layout;
  enum fallback fallback;
  bool pinned;
  size_t alignment;
  size_t pool_bytes; // 0 for no limit
  omp_allocator_handle_t fallback_allocator;
  _Atomic size_t used_bytes; // counted only under a limit
};

// False if `space` is not a memory space.
bool allocator_kind_of_space(omp_memspace_handle_t space, enum memory_kind *kind);
// The predefined allocator for a memory space.
omp_allocator_handle_t allocator_of_space(omp_memspace_handle_t space);

// omp_null_allocator, with a warning, if the space or a trait is not valid.
omp_allocator_handle_t allocator_create(omp_memspace_handle_t space, int trait_count,
                                        const omp_alloctrait_t *traits);
void allocator_destroy(omp_allocator_handle_t handle);

// Whether it is one of the predefined allocators that are just malloc.
static inline bool allocator_is_plain(omp_allocator_handle_t handle) {
  return handle >= omp_default_mem_alloc && handle <= omp_thread_mem_alloc;
}

// NULL, after an error, for a number that is no allocator's.
struct allocator *allocator_of_handle(omp_allocator_handle_t handle);
