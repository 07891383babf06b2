// The range map agrees with a plain array as it fills and empties, in order and at random.
#include "base/range_map.h"
#include "check.h"

#include <stdbool.h>

enum { SLOTS = 300, SPACING = 10 };

static bool listed[SLOTS];
static struct range_map map;
static unsigned seed = 1;

// Some touch their neighbours.
static uintptr_t end_of(size_t slot) { return slot * SPACING + 1 + slot * 7 % SPACING; }

static bool *lowest_overlap(uintptr_t begin, uintptr_t end) {
  for (size_t slot = 0; slot < SLOTS; slot++)
    if (listed[slot] && slot * SPACING < end && begin < end_of(slot))
      return &listed[slot];
  return NULL;
}

static void check_from(uintptr_t begin) {
  struct range_cursor cursor = range_map_seek(&map, begin);
  for (size_t slot = 0; slot < SLOTS; slot++)
    if (listed[slot] && end_of(slot) > begin)
      CHECK(range_cursor_take(&cursor)->value == &listed[slot]);
  CHECK(!range_cursor_take(&cursor));
  uintptr_t end = begin + 1 + rand_r(&seed) % 40;
  const struct range_entry *entry = range_map_overlap(&map, begin, end);
  CHECK((entry ? entry->value : NULL) == lowest_overlap(begin, end));
}

static void set(size_t slot, bool is_listed) {
  if (is_listed && !listed[slot])
    range_map_insert(&map, (struct range_entry){slot * SPACING, end_of(slot), &listed[slot]});
  else if (!is_listed && listed[slot])
    range_map_remove(&map, end_of(slot));
  listed[slot] = is_listed;
  if (rand_r(&seed) % 2)
    check_from(rand_r(&seed) % 2 ? end_of(slot) - 1 : (size_t)rand_r(&seed) % (SLOTS * SPACING));
}

int main(void) {
  for (int round = 0; round < 64; round++) {
    bool fills = round % 2 == 0;
    for (int step = 0; step < round / 4 % 4 * SLOTS; step++)
      set(rand_r(&seed) % SLOTS, (rand_r(&seed) % 16 != 0) == fills);
    bool descends = rand_r(&seed) % 2;
    for (size_t slot = 0; slot < SLOTS; slot++)
      set(descends ? SLOTS - 1 - slot : slot, fills);
    CHECK_EQUAL(map.count, fills ? SLOTS : 0);
    CHECK(!range_map_overlap(&map, UINTPTR_MAX, UINTPTR_MAX));
  }
  range_map_release(&map);
}
