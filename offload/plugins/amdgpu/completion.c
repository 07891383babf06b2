#include "completion.h"

#include <stdlib.h>

static plugin_error make(struct completion_pool *pool) {
  struct completion *completion = calloc(1, sizeof *completion);
  if (!completion)
    return plugin_fail("out of host memory");
  // The host only polls. A signal that it could sleep on would cost an interrupt at each
  // completion, and one of the few thousand events that the kernel driver gives a process.
  plugin_error error =
      CALL_HSA(amd_signal_create, 0, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &completion->signal);
  if (error) {
    free(completion);
    return error;
  }
  completion->pool = pool;
  completion->next_made = pool->made;
  pool->made = pool->free = completion;
  return NULL;
}

plugin_error amdgpu_completion_take(struct completion_pool *pool, struct completion **completion) {
  pthread_mutex_lock(&pool->lock);
  plugin_error error = pool->free ? NULL : make(pool);
  struct completion *taken = pool->free;
  if (taken) {
    pool->free = taken->next_free;
    atomic_store_explicit(&taken->references, 1, memory_order_relaxed);
    hsa.signal_store_screlease(taken->signal, 1);
  }
  pthread_mutex_unlock(&pool->lock);
  *completion = taken;
  return error;
}

struct completion *amdgpu_completion_share(struct completion *completion) {
  if (completion)
    atomic_fetch_add_explicit(&completion->references, 1, memory_order_relaxed);
  return completion;
}

void amdgpu_completion_drop(struct completion *completion) {
  // Pairs with the other holders' drops: their waits are over before the signal is used again.
  if (!completion ||
      atomic_fetch_sub_explicit(&completion->references, 1, memory_order_acq_rel) != 1)
    return;
  struct completion_pool *pool = completion->pool;
  pthread_mutex_lock(&pool->lock);
  completion->next_free = pool->free;
  pool->free = completion;
  pthread_mutex_unlock(&pool->lock);
}

bool amdgpu_completions_are_pending(struct completion_pool *pool) {
  pthread_mutex_lock(&pool->lock);
  bool any = false;
  for (const struct completion *each = pool->made; each && !any; each = each->next_made)
    any = atomic_load_explicit(&each->references, memory_order_relaxed) > 0 &&
          hsa.signal_load_scacquire(each->signal) > 0;
  pthread_mutex_unlock(&pool->lock);
  return any;
}

void amdgpu_completions_free(struct completion_pool *pool, bool destroy_signals) {
  pthread_mutex_lock(&pool->lock);
  for (struct completion *each = pool->free; each; each = each->next_free)
    each->pool = NULL;
  for (struct completion **link = &pool->made, *each; (each = *link);) {
    if (each->pool) {
      link = &each->next_made;
      continue;
    }
    *link = each->next_made;
    if (destroy_signals)
      (void)hsa.signal_destroy(each->signal);
    free(each);
  }
  pool->free = NULL;
  pthread_mutex_unlock(&pool->lock);
}
