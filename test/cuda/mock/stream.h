// Streams: lists of operations, of which the worker sees only the first.
#pragma once

#include "memory.h"
#include "worker.h"

struct operation {
  struct piece piece;
  struct operation *next;
  CUstream stream;
  struct position {
    CUstream stream; // may be NULL
    uint64_t count;  // of its operations
  } after;
  struct block *blocks[2]; // in use until it is done; may be NULL
  // Optional. Called with the lock held once. The operation is freed afterwards.
  void (*run)(struct operation *operation);
};

struct CUstream_st {
  struct object object;
  CUcontext gpu; // also once the stream is destroyed, which lets its work finish
  struct operation *first, **last;
  uint64_t added, done;
  uint64_t printed; // the count of operations up to the last kernel that may print
  uint64_t flushed; // the value of `printed` when a call last waited for that kernel
};

static inline bool position_is_passed(struct position position) {
  return !position.stream || position.stream->done >= position.count;
}

// Adds a copy of the record that starts with the operation. Waits while the stream is full.
void stream_add(CUcontext context, CUstream stream, const struct operation *operation, size_t size);
// The answer of a call that asks about the position, and of one that waits for it.
CUresult position_query(struct position position);
CUresult position_synchronize(struct position position);
