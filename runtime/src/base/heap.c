#include "base/heap.h"

#include "base/message.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, size_t bytes) {
  if (!memory)
    message_fatal(NULL, "out of memory: the runtime could not allocate %zu bytes", bytes);
  return memory;
}

void *heap_allocate(size_t bytes, size_t alignment) {
  if (alignment <= _Alignof(max_align_t))
    return checked(malloc(bytes ? bytes : 1), bytes);
  return checked(aligned_alloc(alignment, round_up(bytes ? bytes : 1, alignment)), bytes);
}

void *heap_allocate_zeroed(size_t bytes, size_t alignment) {
  if (alignment <= _Alignof(max_align_t))
    return checked(calloc(1, bytes ? bytes : 1), bytes);
  return memset(heap_allocate(bytes, alignment), 0, bytes);
}

void *heap_resize(void *memory, size_t bytes) { return checked(realloc(memory, bytes), bytes); }
