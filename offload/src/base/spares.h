// Records of one size, kept for reuse where one thread makes them and another ends them.
//
// `busy` is a lock that nobody waits for: a thread that finds it taken uses the heap instead. If
// another thread held it at a fork, the child always uses the heap.
#pragma once

#include "base/basics.h"

#include <stdatomic.h>

struct spares {
  _Alignas(CACHE_LINE) atomic_bool busy;
  unsigned count;
  struct spare *first;
};

// The record is uninitialised.
void *spares_take(struct spares *spares, size_t size);
void spares_give(struct spares *spares, void *record);
