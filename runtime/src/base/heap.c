#include "base/heap.h"

#include "base/message.h"
#include "base/race.h"

#include <stdlib.h>
#include <string.h>

// One thread may allocate and another free, in an order that a race detector cannot see.
static void *checked(void *memory, size_t bytes) {
  race_look_again();
  if (!memory)
    message_fatal(NULL, "out of memory: the runtime could not allocate %zu bytes", bytes);
  return memory;
}

static void *allocate(size_t bytes, size_t alignment) {
  return alignment <= _Alignof(max_align_t)
             ? malloc(bytes ? bytes : 1)
             : aligned_alloc(alignment, round_up(bytes ? bytes : 1, alignment));
}

void *heap_allocate(size_t bytes, size_t alignment) {
  race_look_away();
  return checked(allocate(bytes, alignment), bytes);
}

void *heap_allocate_zeroed(size_t bytes, size_t alignment) {
  race_look_away();
  if (alignment <= _Alignof(max_align_t))
    return checked(calloc(1, bytes ? bytes : 1), bytes);
  void *memory = allocate(bytes, alignment);
  return checked(memory ? memset(memory, 0, bytes) : NULL, bytes);
}

void *heap_resize(void *memory, size_t bytes) {
  race_look_away();
  return checked(realloc(memory, bytes), bytes);
}

void heap_abandon(void *memory) {
  static struct abandoned {
    struct abandoned *earlier;
    void *memory;
  } *volatile newest; // volatile, since nothing reads the list
  struct abandoned *entry = memory ? malloc(sizeof *entry) : NULL;
  if (entry) {
    *entry = (struct abandoned){newest, memory};
    newest = entry;
  }
}
