// A treap: ordered by address, and a heap by a hash of the address, which keeps it balanced
// whatever the order of insertion.
#include "base/range_tree.h"

#include <stddef.h>

static uint64_t priority(const struct range *range) {
  uint64_t hash = range->begin * 0x9e3779b97f4a7c15U;
  return (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
}

struct neighbours range_tree_neighbours(const struct range_tree *tree, uintptr_t address) {
  struct neighbours found = {NULL, NULL};
  for (struct range *node = tree->root; node;) {
    if (address < node->begin) {
      found.above = node;
      node = node->left;
    } else {
      found.below = node;
      node = node->right;
    }
  }
  return found;
}

struct range *range_tree_overlap(const struct range_tree *tree, uintptr_t begin, uintptr_t end) {
  struct range *lowest = NULL;
  for (struct range *node = tree->root; node;) {
    if (begin >= node->end) {
      node = node->right;
    } else if (begin >= node->begin) {
      return node;
    } else {
      lowest = node;
      node = node->left;
    }
  }
  return lowest && lowest->begin < end ? lowest : NULL;
}

static struct range **child_toward(struct range *node, const struct range *range) {
  return range->begin < node->begin ? &node->left : &node->right;
}

void range_tree_insert(struct range_tree *tree, struct range *range) {
  uint64_t rank = priority(range);
  struct range **link = &tree->root;
  while (*link && priority(*link) > rank)
    link = child_toward(*link, range);

  // The subtree that it displaces is split between its two children.
  struct range **left = &range->left;
  struct range **right = &range->right;
  for (struct range *node = *link; node;) {
    if (node->begin < range->begin) {
      *left = node;
      left = &node->right;
      node = node->right;
    } else {
      *right = node;
      right = &node->left;
      node = node->left;
    }
  }
  *left = *right = NULL;
  *link = range;
}

void range_tree_remove(struct range_tree *tree, struct range *range) {
  struct range **link = &tree->root;
  while (*link != range)
    link = child_toward(*link, range);

  struct range *left = range->left;
  struct range *right = range->right;
  while (left && right) {
    if (priority(left) > priority(right)) {
      *link = left;
      link = &left->right;
      left = left->right;
    } else {
      *link = right;
      link = &right->left;
      right = right->left;
    }
  }
  *link = left ? left : right;
}
