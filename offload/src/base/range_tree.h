// A set of disjoint address ranges, each embedded in its owner. Operations take logarithmic time.
#pragma once

#include <stdint.h>

struct range {
  uintptr_t begin, end;
  struct range *left, *right;
};

struct range_tree {
  struct range *root;
};

// `below` is the last range that begins at or before the address, and `above` the next. Either may
// be NULL.
struct neighbours {
  struct range *below, *above;
};

struct neighbours range_tree_neighbours(const struct range_tree *tree, uintptr_t address);
// The lowest range that shares a byte with [begin, end), or NULL.
struct range *range_tree_overlap(const struct range_tree *tree, uintptr_t begin, uintptr_t end);
void range_tree_insert(struct range_tree *tree, struct range *range);
void range_tree_remove(struct range_tree *tree, struct range *range);

// In address order. The tree may be changed between calls.
static inline struct range *range_tree_first_from(const struct range_tree *tree, uintptr_t from) {
  return range_tree_overlap(tree, from, UINTPTR_MAX);
}
