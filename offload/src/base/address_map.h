// A hash table from addresses to pointers that readers use without a lock. Its owner keeps writers
// apart. All zero is an empty one.
//
// A slot's key is set once, after its value, with release order, and a reader acquires it. An entry
// is removed by clearing its value. Slots that are outgrown are replaced but never freed, since a
// reader may still be among them.
#pragma once

#include <stdatomic.h>

struct address_map {
  _Atomic(struct address_slots *) slots;
};

// NULL if it has no entry.
const void *address_map_find(struct address_map *map, const void *key);
// A NULL value removes the entry.
void address_map_set(struct address_map *map, const void *key, const void *value);
void address_map_clear(struct address_map *map);
