// Host addresses that a kernel on the host device could come across: in its arguments, or inside
// mapped data. They are only words that look like addresses, so most are harmless.
#pragma once

#include "check/arena.h"

struct suspect {
  void **word; // in the arguments or in the arena
  void *value;
  int argument; // its index, or -1
};

struct suspects {
  struct suspect *items;
  size_t count, capacity;
};

enum { MOST_SUSPECTS = 1024 };

// Host memory that kernels may use, such as pinned memory.
void suspects_allow(void *address, size_t size);
void suspects_withdraw(void *address);
// Kernels allocate from the host's heap, so its addresses no longer prove anything.
void suspects_excuse_heap(void);

// The arena must be open. The caller frees the items.
struct suspects suspects_find(void **arguments, size_t count);
