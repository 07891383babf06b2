#include "base/address_map.h"

#include "base/basics.h"

#include <assert.h>

enum { FEWEST_SLOTS = 64 };

struct slot {
  _Atomic(const void *) key, value;
};

struct address_slots {
  struct address_slots *outgrown;
  size_t size, used;
  struct slot items[];
};

// The key's own slot, or the empty one that it would get. `found` is the key that was there.
static struct slot *slot_for(struct address_slots *slots, const void *key, const void **found) {
  for (size_t place = (uintptr_t)key * 0x9e3779b97f4a7c15U >> 32;; place++) {
    struct slot *slot = &slots->items[place & (slots->size - 1)];
    *found = atomic_load_explicit(&slot->key, memory_order_acquire);
    if (*found == key || !*found)
      return slot;
  }
}

const void *address_map_find(struct address_map *map, const void *key) {
  struct address_slots *slots = atomic_load_explicit(&map->slots, memory_order_acquire);
  const void *found = NULL;
  struct slot *slot = slots ? slot_for(slots, key, &found) : NULL;
  return found ? atomic_load_explicit(&slot->value, memory_order_acquire) : NULL;
}

static void store(struct address_slots *slots, const void *key, const void *value) {
  const void *found;
  struct slot *slot = slot_for(slots, key, &found);
  slots->used += !found;
  atomic_store_explicit(&slot->value, value, memory_order_release);
  atomic_store_explicit(&slot->key, key, memory_order_release);
}

static struct address_slots *grow(struct address_slots *old) {
  size_t size = old ? 2 * old->size : FEWEST_SLOTS;
  struct address_slots *slots = host_allocate_zeroed(1, sizeof *slots + size * sizeof(struct slot));
  slots->outgrown = old;
  slots->size = size;
  for (size_t index = 0; old && index < old->size; index++) {
    const void *value = atomic_load_explicit(&old->items[index].value, memory_order_relaxed);
    if (value)
      store(slots, atomic_load_explicit(&old->items[index].key, memory_order_relaxed), value);
  }
  return slots;
}

void address_map_set(struct address_map *map, const void *key, const void *value) {
  assert(key);
  struct address_slots *slots = atomic_load_explicit(&map->slots, memory_order_relaxed);
  if (!slots || 2 * slots->used >= slots->size) {
    slots = grow(slots);
    atomic_store_explicit(&map->slots, slots, memory_order_release);
  }
  store(slots, key, value);
}

void address_map_clear(struct address_map *map) {
  struct address_slots *slots = atomic_load_explicit(&map->slots, memory_order_relaxed);
  for (size_t index = 0; slots && index < slots->size; index++)
    atomic_store_explicit(&slots->items[index].value, NULL, memory_order_relaxed);
}
