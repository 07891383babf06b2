// Every launch looks up its region, so the index is a hash table that readers use without a lock.
// Writers hold the registry's lock. A slot's id is set once, after its region, with release order.
// A table that is outgrown is replaced but never freed, since a reader may still be in it.
#include "program/registry.h"

struct slot {
  _Atomic(const void *) id;
  _Atomic(const struct region *) region; // NULL once its library has gone
};

struct index {
  struct index *outgrown;
  size_t size, used;
  struct slot slots[];
};

struct registry registry = {.lock = LOCK_INITIALIZER, .load_ended = PTHREAD_COND_INITIALIZER};
static _Atomic(struct index *) current_index;

static struct slot *slot_for(struct index *index, const void *id) {
  for (size_t place = (uintptr_t)id * 0x9e3779b97f4a7c15U >> 32;; place++) {
    struct slot *slot = &index->slots[place & (index->size - 1)];
    const void *found = atomic_load_explicit(&slot->id, memory_order_acquire);
    if (found == id || !found)
      return slot;
  }
}

const struct region *registry_find_region(const void *id) {
  struct index *index = atomic_load_explicit(&current_index, memory_order_acquire);
  const struct region *region =
      index ? atomic_load_explicit(&slot_for(index, id)->region, memory_order_acquire) : NULL;
  return region && region->id == id ? region : NULL;
}

// The region of an inline function has the same id in every library. The oldest serves.
static void index_libraries(struct index *index) {
  for (struct library *library = registry.libraries; library; library = library->next)
    for (size_t number = 0; number < library->regions.count; number++) {
      const struct region *region = &library->regions.items[number];
      struct slot *slot = slot_for(index, region->id);
      const struct region *old = atomic_load_explicit(&slot->region, memory_order_relaxed);
      if (old && !old->library->unregistered)
        continue;
      index->used += !atomic_load_explicit(&slot->id, memory_order_relaxed);
      atomic_store_explicit(&slot->region, region, memory_order_release);
      atomic_store_explicit(&slot->id, region->id, memory_order_release);
    }
}

static struct index *index_with_room(size_t more) {
  struct index *old = atomic_load_explicit(&current_index, memory_order_relaxed);
  size_t needed = 2 * ((old ? old->used : 0) + more);
  if (old && needed < old->size)
    return old;
  size_t size = 64;
  while (size < 2 * needed)
    size *= 2;
  struct index *index = host_allocate_zeroed(1, sizeof *index + size * sizeof *index->slots);
  index->outgrown = old;
  index->size = size;
  return index;
}

void registry_add(struct library *library) {
  lock(&registry.lock);
  struct library **link = &registry.libraries;
  while (*link)
    link = &(*link)->next;
  *link = library;
  struct index *index = index_with_room(library->regions.count);
  index_libraries(index);
  atomic_store_explicit(&current_index, index, memory_order_release);
  atomic_fetch_or_explicit(&registry.requirements, library->requirements, memory_order_relaxed);
  atomic_fetch_add_explicit(&registry.version, 1, memory_order_release);
  unlock(&registry.lock);
}

struct library *registry_find(const struct library_descriptor *descriptor) {
  struct library *library = registry.libraries;
  while (library && library->descriptor != descriptor)
    library = library->next;
  return library;
}

static void unindex(const struct library *library) {
  struct index *index = atomic_load_explicit(&current_index, memory_order_relaxed);
  index_libraries(index);
  for (size_t number = 0; number < library->regions.count; number++) {
    const struct region *region = &library->regions.items[number];
    atomic_compare_exchange_strong_explicit(&slot_for(index, region->id)->region, &region, NULL,
                                            memory_order_relaxed, memory_order_relaxed);
  }
}

struct library *registry_remove(const struct library_descriptor *descriptor) {
  lock(&registry.lock);
  struct library **link = &registry.libraries;
  while (*link && (*link)->descriptor != descriptor)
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
