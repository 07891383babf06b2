// Records found by an address, for memory that cannot carry a header. Any thread may use a map.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

// All zero is an empty map. A record is any struct whose first member is its address.
struct address_map {
  _Atomic size_t count;
  void *root;
};

// Relaxed order is enough: whoever passed the caller an address did so after inserting it.
static inline bool address_map_is_empty(const struct address_map *map) {
  return atomic_load_explicit(&map->count, memory_order_relaxed) == 0;
}

// The map keeps a copy of the record, in place of any with the same address.
void address_map_put(struct address_map *map, const void *record, size_t bytes);
// Fills in the rest of `record` from its address. False if there is none.
bool address_map_get(struct address_map *map, void *record, size_t bytes);
// Likewise, and removes it.
bool address_map_take(struct address_map *map, void *record, size_t bytes);

// Fork handlers. The child needs the records, so fork waits until no map is being changed.
void address_maps_before_fork(void);
void address_maps_after_fork_in_parent(void);
void address_maps_after_fork_in_child(void);
