// Memory for the runtime's own records. Running out of it is fatal. Release it with free.
#pragma once

#include <assert.h>
#include <stddef.h>

void *heap_allocate(size_t bytes, size_t alignment);
void *heap_allocate_zeroed(size_t bytes, size_t alignment);
void *heap_resize(void *memory, size_t bytes);
// Zeroed, aligned for OWN_LINE, and never freed. It takes no lock and does without malloc, so a
// thread's first call may come from inside malloc or from a signal handler.
void *heap_allocate_permanent(size_t bytes);
// For a forked child's records that may be half changed, and so cannot be freed. They stay
// reachable, or a leak checker would report them to the program's author. Accepts NULL.
void heap_abandon(void *memory);

#define HEAP_NEW(type) ((type *)heap_allocate_zeroed(sizeof(type), _Alignof(type)))

static inline size_t round_up(size_t value, size_t power_of_two) {
  assert(power_of_two && !(power_of_two & (power_of_two - 1)));
  return (value + power_of_two - 1) & ~(power_of_two - 1);
}

// Spreads addresses over the 2^bits slots of a table.
static inline size_t hash_address(const void *address, int bits) {
  return (size_t)address * 0x9e3779b97f4a7c15U >> (64 - bits);
}
