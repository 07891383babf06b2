// Maps disjoint address ranges to values. The entries lie in short sorted arrays, the leaves, which
// a range tree finds. The map remembers where it was last used, so going through addresses in
// order, as a deep copy does, takes constant time for each. Anything else takes logarithmic time.
//
// An entry's address is valid until the map is next changed.
#pragma once

#include "base/range_tree.h"

#include <stddef.h>

struct range_entry {
  uintptr_t begin, end;
  void *value;
};

// The leaves' ranges divide up all addresses, and an entry is in the leaf that has its last byte.
// Only a sole leaf can be empty.
struct range_leaf {
  struct range range;
  struct range_leaf *next;
  uint16_t count, capacity;
  uint16_t recent; // an index, no greater than `count`
  struct range_entry entries[];
};

// All zero is an empty map.
struct range_map {
  struct range_tree leaves;
  struct range_leaf *recent;
  size_t count;
};

// The lowest entry that shares a byte with [begin, end), or NULL. It writes to the map.
struct range_entry *range_map_overlap(struct range_map *map, uintptr_t begin, uintptr_t end);
// The range is not empty, and overlaps no entry.
void range_map_insert(struct range_map *map, struct range_entry entry);
// Removes the entry that ends there.
void range_map_remove(struct range_map *map, uintptr_t end);
void range_map_release(struct range_map *map);

// Goes through the entries in order. Several threads may do so at once.
struct range_cursor {
  const struct range_leaf *leaf;
  size_t index;
};

// Starts at the first entry that ends after the address.
struct range_cursor range_map_seek(const struct range_map *map, uintptr_t address);

// NULL after the last.
static inline const struct range_entry *range_cursor_take(struct range_cursor *cursor) {
  if (cursor->leaf && cursor->index == cursor->leaf->count)
    *cursor = (struct range_cursor){cursor->leaf->next, 0};
  return cursor->leaf ? &cursor->leaf->entries[cursor->index++] : NULL;
}
