#include "base/basics.h"

#include "tomte_link.h"

#include <stdlib.h>
#include <string.h>

void host_out_of_memory(size_t size) {
  tomte_link_fatal(NULL, "out of host memory: offloading needs %zu more bytes", size);
}

static void *checked(void *memory, size_t size) {
  if (!memory)
    host_out_of_memory(size);
  return memory;
}

void *host_allocate(size_t size) { return checked(malloc(larger(size, 1)), size); }

void *host_allocate_zeroed(size_t count, size_t size) {
  return checked(calloc(larger(count, 1), size), count * size);
}

void *host_allocate_aligned(size_t alignment, size_t size) {
  return checked(aligned_alloc(alignment, round_up(size, alignment)), size);
}

void *host_duplicate(const void *bytes, size_t size) {
  return memcpy(host_allocate(size), bytes, size);
}

void *host_grow(void *array, size_t *capacity, size_t size) {
  *capacity = larger(*capacity * 2, 8);
  return checked(reallocarray(array, *capacity, size), *capacity * size);
}
