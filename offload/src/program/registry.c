#include "program/registry.h"

#include "base/address_map.h"

struct registry registry = {.lock = LOCK_INITIALIZER, .load_ended = PTHREAD_COND_INITIALIZER};
// By their ids. Written under the registry's lock.
static struct address_map regions;

const struct region *registry_find_region(const void *id) { return address_map_find(&regions, id); }

// The region of an inline function has the same id in every library. The oldest serves.
static void index_regions(const struct library *library) {
  for (size_t number = 0; number < library->regions.count; number++) {
    const struct region *region = &library->regions.items[number];
    const struct region *old = registry_find_region(region->id);
    if (!old || old->library->unregistered)
      address_map_set(&regions, region->id, region);
  }
}

void registry_add(struct library *library) {
  lock(&registry.lock);
  struct library **link = &registry.libraries;
  while (*link)
    link = &(*link)->next;
  *link = library;
  index_regions(library);
  registry_require(library->requirements);
  atomic_fetch_add_explicit(&registry.version, 1, memory_order_release);
  unlock(&registry.lock);
}

struct library *registry_find(const void *key) {
  struct library *library = registry.libraries;
  while (library && library->key != key)
    library = library->next;
  return library;
}

static void unindex(const struct library *library) {
  for (const struct library *other = registry.libraries; other; other = other->next)
    index_regions(other);
  for (size_t number = 0; number < library->regions.count; number++) {
    const struct region *region = &library->regions.items[number];
    if (registry_find_region(region->id) == region)
      address_map_set(&regions, region->id, NULL);
  }
}

struct library *registry_remove(const void *key) {
  lock(&registry.lock);
  struct library **link = &registry.libraries;
  while (*link && (*link)->key != key)
    link = &(*link)->next;
  struct library *library = *link;
  if (library) {
    *link = library->next;
    library->unregistered = true;
    unindex(library);
  }
  unlock(&registry.lock);
  return library;
}

void registry_drop(struct library *library) {
  if (--library->owners == 0)
    library_free(library);
}
