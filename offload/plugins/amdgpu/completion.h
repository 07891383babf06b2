// The signals by which operations report their end: 1 while pending, 0 when done, and negative
// after a failed copy.
//
// A signal that went back to 1 while some packet or copy had yet to see its 0 would hold that
// waiter back, perhaps for ever. So the operation and each waiter keep a reference until they are
// themselves done, and only then is the signal used again. Signals live as long as their pool.
#pragma once

#include "library.h"

#include <pthread.h>
#include <stdatomic.h>

struct completion {
  hsa_signal_t signal;
  struct completion_pool *pool;
  atomic_uint references;
  struct completion *next_free;
  struct completion *next_made;
};

struct completion_pool {
  pthread_mutex_t lock;
  struct completion *free, *made;
};

// Pending, with one reference.
plugin_error amdgpu_completion_take(struct completion_pool *pool, struct completion **completion);
// Both accept NULL.
struct completion *amdgpu_completion_share(struct completion *completion);
void amdgpu_completion_drop(struct completion *completion);

// Whether the GPU has yet to finish some operation.
bool amdgpu_completions_are_pending(struct completion_pool *pool);
// Frees those that nobody holds, since another GPU's queue may yet have to drop one. After a fault
// the hardware may still watch the signals, which must then be left alone.
void amdgpu_completions_free(struct completion_pool *pool, bool destroy_signals);
