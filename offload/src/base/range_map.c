#include "base/range_map.h"

#include "base/basics.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// Most structures have a pointer or two, so the first leaf starts small.
enum { FIRST_CAPACITY = 2, FULL_CAPACITY = 32 };

// The last address is in no range, since an end cannot lie past it. It goes to the last leaf.
static struct range_leaf *leaf_for(const struct range_map *map, uintptr_t address) {
  struct range_leaf *recent = map->recent;
  if (recent->range.begin <= address && address < recent->range.end)
    return recent;
  return CONTAINER_OF(range_tree_neighbours(&map->leaves, address).below, struct range_leaf, range);
}

// The index of the first entry that ends after the address, or the count.
static size_t search(const struct range_leaf *leaf, uintptr_t address) {
  size_t first = 0;
  for (size_t left = leaf->count; left; left /= 2)
    first += leaf->entries[first + left / 2].end <= address ? left - left / 2 : 0;
  return first;
}

// Sets `recent` in the map and in its leaf to what leaf_for and search give.
static inline struct range_leaf *move_to(struct range_map *map, uintptr_t address) {
  struct range_leaf *leaf = leaf_for(map, address);
  if (leaf != map->recent) {
    leaf->recent = search(leaf, address);
    return map->recent = leaf;
  }
  const struct range_entry *entries = leaf->entries;
  size_t index = leaf->recent;
  index += index < leaf->count && entries[index].end <= address;
  bool is_right = (index == leaf->count || entries[index].end > address) &&
                  (index == 0 || entries[index - 1].end <= address);
  leaf->recent = is_right ? index : search(leaf, address);
  return leaf;
}

struct range_entry *range_map_overlap(struct range_map *map, uintptr_t begin, uintptr_t end) {
  if (!map->count)
    return NULL;
  struct range_leaf *leaf = move_to(map, begin);
  struct range_entry *entry = leaf->recent < leaf->count ? &leaf->entries[leaf->recent]
                              : leaf->next               ? leaf->next->entries
                                                         : NULL;
  return entry && entry->begin < end ? entry : NULL;
}

struct range_cursor range_map_seek(const struct range_map *map, uintptr_t address) {
  const struct range_leaf *leaf = map->count ? leaf_for(map, address) : NULL;
  return (struct range_cursor){leaf, leaf ? search(leaf, address) : 0};
}

// The new leaf takes over the entries of `source` from `first` on.
static struct range_leaf *add_leaf(struct range_map *map, struct range range, size_t capacity,
                                   struct range_leaf *source, size_t first) {
  struct range_leaf *leaf = host_allocate(sizeof *leaf + capacity * sizeof *leaf->entries);
  *leaf = (struct range_leaf){range, .capacity = capacity};
  if (source) {
    leaf->count = source->count - first;
    memcpy(leaf->entries, &source->entries[first], leaf->count * sizeof *leaf->entries);
    leaf->next = source->next;
    source->next = leaf;
    source->count = source->recent = first;
    source->range.end = range.begin;
  }
  range_tree_insert(&map->leaves, &leaf->range);
  return map->recent = leaf;
}

// For an entry at the leaf's `recent`. Entries that are added in order leave full leaves behind.
static void make_room(struct range_map *map, struct range_leaf *full) {
  if (full->capacity < FULL_CAPACITY) {
    range_tree_remove(&map->leaves, &full->range);
    add_leaf(map, full->range, (size_t)2 * full->capacity, full, 0);
    free(full);
    return;
  }
  size_t kept = full->recent == full->count ? full->count : full->count / 2;
  add_leaf(map, (struct range){.begin = full->entries[kept - 1].end, .end = full->range.end},
           FULL_CAPACITY, full, kept);
}

void range_map_insert(struct range_map *map, struct range_entry entry) {
  assert(entry.begin < entry.end && !range_map_overlap(map, entry.begin, entry.end));
  if (!map->recent)
    add_leaf(map, (struct range){.end = UINTPTR_MAX}, FIRST_CAPACITY, NULL, 0);
  struct range_leaf *leaf;
  while (leaf = move_to(map, entry.end - 1), leaf->count == leaf->capacity)
    make_room(map, leaf);
  for (size_t index = leaf->count++; index > leaf->recent; index--)
    leaf->entries[index] = leaf->entries[index - 1];
  leaf->entries[leaf->recent] = entry;
  map->count++;
}

// A neighbour inherits its addresses.
static void remove_leaf(struct range_map *map, struct range_leaf *leaf) {
  struct range_leaf *heir = leaf->range.begin ? leaf_for(map, leaf->range.begin - 1) : leaf->next;
  range_tree_remove(&map->leaves, &leaf->range);
  if (heir == leaf->next) {
    range_tree_remove(&map->leaves, &heir->range);
    heir->range.begin = 0;
    range_tree_insert(&map->leaves, &heir->range);
  } else {
    heir->range.end = leaf->range.end;
    heir->next = leaf->next;
  }
  map->recent = heir;
  free(leaf);
}

void range_map_remove(struct range_map *map, uintptr_t end) {
  struct range_leaf *leaf = move_to(map, end - 1);
  struct range_entry *entry = &leaf->entries[leaf->recent];
  assert(leaf->recent < leaf->count && entry->end == end);
  if (--leaf->count > leaf->recent)
    memmove(entry, entry + 1, (leaf->count - leaf->recent) * sizeof *entry);
  if (--map->count && !leaf->count)
    remove_leaf(map, leaf);
}

void range_map_release(struct range_map *map) {
  for (struct range_leaf *leaf = map->recent ? leaf_for(map, 0) : NULL, *next; leaf; leaf = next) {
    next = leaf->next;
    free(leaf);
  }
}
