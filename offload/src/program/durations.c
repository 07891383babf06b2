#include "program/durations.h"

#include "mapping/item.h"
#include "mapping/table.h"

enum {
  // On an H100 an empty kernel is seen to end after 8.5 µs, and takes 1.1 µs among others.
  ROUND_TRIP_NS = 7 * MICROSECOND,
  SHORTEST_NS = 1500,
  NOISE_NS = 3 * MICROSECOND,
  // A timing empties the lead, which costs as much as ten brief kernels.
  INTERVAL_GROWTH = 8,
  LONGEST_INTERVAL = 1024,
};

static uint32_t bits_needed(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

uint32_t durations_magnitude(const struct items *items, uint64_t trip_count) {
  uint32_t magnitude = bits_needed(trip_count);
  FOR_EACH(item, items) {
    if (item->role == ITEM_LITERAL)
      magnitude += bits_needed((uintptr_t)item->base);
    else if (item->mapping)
      magnitude += bits_needed(mapping_size(item->mapping));
  }
  return magnitude;
}

struct duration *durations_find(struct durations *durations, const struct items *items,
                                uint64_t trip_count) {
  uint32_t magnitude = durations_magnitude(items, trip_count);
  size_t slots = sizeof durations->of_magnitude / sizeof *durations->of_magnitude;
  struct duration *duration = &durations->of_magnitude[magnitude % slots];
  if (duration->magnitude != magnitude)
    *duration = (struct duration){.magnitude = magnitude};
  return duration;
}

bool duration_is_due(struct duration *duration, uint32_t surprises) {
  if (!duration->runs_left || duration->surprises != surprises)
    return true;
  duration->runs_left--;
  return false;
}

void duration_record(struct duration *duration, int64_t elapsed_ns, uint32_t surprises) {
  int64_t ns = (int64_t)larger(elapsed_ns, ROUND_TRIP_NS + SHORTEST_NS) - ROUND_TRIP_NS;
  bool agrees =
      duration->ns && larger(ns, duration->ns) <= 2 * smaller(ns, duration->ns) + NOISE_NS;
  duration->interval =
      agrees ? smaller(INTERVAL_GROWTH * larger(duration->interval, 1), LONGEST_INTERVAL) : 0;
  duration->runs_left = duration->interval;
  duration->surprises = surprises;
  duration->ns = ns;
}
