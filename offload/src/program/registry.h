// The libraries that are registered now, and the regions in them.
//
// Libraries come and go under the dynamic loader's lock, so nothing that loads or unloads code may
// be called with the registry's lock held.
#pragma once

#include "program/library.h"

struct registry {
  pthread_mutex_t lock;
  pthread_cond_t load_ended;
  struct library *libraries; // oldest first
  _Atomic uint64_t version;  // rises with each library added
  _Atomic uint32_t requirements;
};

extern struct registry registry;

void registry_add(struct library *library);
// The caller gets the registry's ownership of it. NULL if it is not registered.
struct library *registry_remove(const void *key);
// These two need the lock.
struct library *registry_find(const void *key);
void registry_drop(struct library *library);

// Takes no lock. NULL if the id is not registered.
const struct region *registry_find_region(const void *id);

static inline uint64_t registry_version(void) {
  return atomic_load_explicit(&registry.version, memory_order_acquire);
}
static inline void registry_require(uint32_t requirements) {
  atomic_fetch_or_explicit(&registry.requirements, requirements, memory_order_relaxed);
}
static inline bool registry_requires(enum requirement requirement) {
  return atomic_load_explicit(&registry.requirements, memory_order_relaxed) & requirement;
}
