// Memory for the host device in which a wrong access faults.
//
// Each allocation ends at a page that is not there, and freed pages go away and are not soon used
// again. The whole arena is closed to all threads while the runtime has no work for the device.
#pragma once

#include "support/basics.h"

#include <stdbool.h>

struct extent {
  char *address;
  size_t size;
};

struct extents {
  struct extent *items;
  size_t count, capacity;
};

// Aligned as plugins must. NULL if the arena cannot take it.
void *arena_allocate(size_t size);
// Returns the first byte beside the allocation that has been written, or NULL. Alignment leaves
// some such bytes that no page protects.
const void *arena_release(void *address);
bool arena_contains(const void *address);

// These nest, and any number of threads may be between them.
void arena_open(void);
void arena_close(void);

// No allocation comes or goes meanwhile.
void arena_visit(void (*visit)(struct extent allocation, void *argument), void *argument);
