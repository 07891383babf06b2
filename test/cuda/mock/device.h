// The GPUs, each with its primary context, and the checks with which every call starts.
#pragma once

// The functions of this header are the library's interface.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "common.h"
#include "cuda_mock.h"

enum { MAX_GPUS = 8, MAX_THREADS = 1024, USUAL_SHARED = 48 << 10, MAX_SHARED = 227 << 10 };

// A CUcontext points to one.
struct CUctx_st {
  int number;
  uint32_t bit; // in sets of GPUs
  int architecture;
  bool has_memory_operations, has_concurrent_managed, has_peers, reads_pageable_memory;
  size_t memory_bytes, used_bytes;

  int references;
  int objects; // streams, events, modules and blocks, which must not outlive the context
  int pending; // operations in its streams
  uint32_t enabled_peers;
  size_t stack_bytes;
  CUresult fault; // once set, the answer to every call
};

extern struct cuda_mock_counts counts;

CUcontext gpu_at(CUdevice number);
// CUDA_SUCCESS, or why the driver is not running.
CUresult driver_state(void);
// The calling thread's context, which must be live.
CUcontext current_context(const char *function);
// For the calls that allocate, free or synchronise.
void require_relaxed_capture(const char *function);

// Holds the lock until the end of the block.
#define ENTER()                                                                                    \
  LOCK();                                                                                          \
  if (driver_state() != CUDA_SUCCESS)                                                              \
  return driver_state()
// The same, and declares `context`.
#define ENTER_CONTEXT()                                                                            \
  ENTER();                                                                                         \
  __attribute__((unused)) CUcontext context = current_context(__func__);                           \
  if (context->fault)                                                                              \
  return context->fault
#define MAY_FAIL(result)                                                                           \
  if (call_is_to_fail(__func__))                                                                   \
  return result
#define UNSAFE_IN_CAPTURE() require_relaxed_capture(__func__)

// What all objects behind handles start with.
struct object {
  CUcontext context; // NULL once destroyed
};

void *object_create(CUcontext context, size_t size, int *count);
// In these two `context` may be NULL, for any.
CUresult object_destroy(struct object *object, CUcontext context, const char *kind, int *count);
void object_require(const struct object *object, CUcontext context, const char *kind);
