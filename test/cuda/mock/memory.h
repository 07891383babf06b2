// The kinds of memory. Fresh memory holds a pattern.
#pragma once

#include "blocks.h"
#include "device.h"

enum memory_kind { DEVICE_MEMORY, PINNED_MEMORY, MANAGED_MEMORY, REGISTERED_MEMORY };

// What the mock knows of one allocation or registration.
struct pool {
  struct object object;
  enum memory_kind kind;
  bool is_read_only;
};

// An image's variables are device memory.
static inline enum memory_kind kind_of(const struct block *block) {
  return block->pool ? block->pool->kind : DEVICE_MEMORY;
}

// The block that must hold the whole range, and that the GPU must be able to reach.
struct block *memory_for(CUcontext gpu, const void *address, size_t size, const char *what);

// These matter only on a GPU without concurrent managed access.
void memory_note_launch(CUcontext gpu);
void memory_note_synchronization(CUcontext gpu);
