// The range tree agrees with a plain array, and stays shallow for addresses in order.
#include "base/range_tree.h"
#include "check.h"

#include <stdbool.h>

enum { SLOTS = 200, SPACING = 10, LENGTH = 7, MANY = 1 << 20 };

static struct range ranges[MANY];
static bool listed[SLOTS];

static struct range *lowest_overlap(uintptr_t begin, uintptr_t end) {
  for (int slot = 0; slot < SLOTS; slot++)
    if (listed[slot] && ranges[slot].begin < end && begin < ranges[slot].end)
      return &ranges[slot];
  return NULL;
}

static int depth(const struct range *range) {
  if (!range)
    return 0;
  int left = depth(range->left), right = depth(range->right);
  return 1 + (left > right ? left : right);
}

int main(void) {
  for (uintptr_t slot = 0; slot < MANY; slot++)
    ranges[slot] = (struct range){.begin = slot * SPACING, .end = slot * SPACING + LENGTH};
  struct range_tree tree = {0};
  unsigned seed = 1;
  for (int step = 0; step < 20000; step++) {
    int slot = rand_r(&seed) % SLOTS;
    (listed[slot] ? range_tree_remove : range_tree_insert)(&tree, &ranges[slot]);
    listed[slot] = !listed[slot];
    uintptr_t begin = rand_r(&seed) % (SLOTS * SPACING), end = begin + 1 + rand_r(&seed) % 40;
    CHECK(range_tree_overlap(&tree, begin, end) == lowest_overlap(begin, end));
    uintptr_t next_slot = (begin / SPACING + 1) * SPACING;
    CHECK(range_tree_neighbours(&tree, begin).above == lowest_overlap(next_slot, UINTPTR_MAX));
  }

  tree = (struct range_tree){0};
  for (int slot = 0; slot < MANY; slot++)
    range_tree_insert(&tree, &ranges[slot]);
  CHECK(depth(tree.root) <= 3 * 20);
}
