// Memory from allocators. Each block knows its allocator, so freeing needs no handle.
#pragma once

#include "settings/icvs.h"

#include <omp.h>

struct allocation_request {
  omp_allocator_handle_t allocator; // omp_null_allocator for the default of `icvs`
  size_t bytes;
  size_t alignment; // a power of two, or 0
  bool zeroed;
};

// NULL for no bytes, and when the allocator's fallback says so. `request` is used up.
void *allocation_create(const struct icvs *icvs, struct allocation_request *request);
// For compiled code, which does not test the result.
void *allocation_create_or_fail(const struct icvs *icvs, struct allocation_request *request);
// As omp_realloc.
void *allocation_resize(const struct icvs *icvs, void *memory, size_t bytes,
                        omp_allocator_handle_t allocator);
void allocation_free(void *memory);
