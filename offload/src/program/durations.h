// How long a kernel takes, from timing some of its runs while the device has nothing else to do.
//
// The same kernel may be brief on a small array and long on a large one. So runs are told apart by
// their magnitude: the bits that the trip count, the scalar arguments and the sizes of the
// mappings need, added up.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct duration {
  uint32_t magnitude;
  uint32_t surprises; // the device's count when it was timed
  uint32_t interval;  // runs from one timing to the next; 0 until two timings have agreed
  uint32_t runs_left;
  int64_t ns; // 0 until it has been timed
};

// Of one kernel, for its latest magnitudes. Only the thread that runs ahead uses them.
struct durations {
  struct duration of_magnitude[17]; // a prime, since magnitudes often differ by equal steps
};

struct items;

uint32_t durations_magnitude(const struct items *items, uint64_t trip_count);
struct duration *durations_find(struct durations *durations, const struct items *items,
                                uint64_t trip_count);
// Counts a run. True if it is one that must be timed.
bool duration_is_due(struct duration *duration, uint32_t surprises);
// `elapsed_ns` is from before the launch until the host has seen its end.
void duration_record(struct duration *duration, int64_t elapsed_ns, uint32_t surprises);
