// Static division of iterations, which are numbered from 0.
#pragma once

#include "state/workshare.h"

#include <stdbool.h>
#include <stdint.h>

// The trip count of a loop whose last value is at most `distance` away from its first.
static inline uint64_t loop_trips(uint64_t distance, uint64_t step_magnitude) {
  return (step_magnitude == 1 ? distance : distance / step_magnitude) + 1;
}

// The same for a loop that stops short of `end`, and is not empty. A downward step is negative.
static inline uint64_t loop_trips_before(bool up, uint64_t first, uint64_t end, uint64_t step) {
  return up ? loop_trips(end - first - 1, step) : loop_trips(first - end - 1, -step);
}

static inline uint64_t divide_rounding_up(uint64_t dividend, uint64_t divisor) {
  return divisor == 1 ? dividend : dividend / divisor + (dividend % divisor != 0);
}

// One block for each of `parts`. The first ones are one longer, as in the code that gcc inlines,
// so that `nowait` is safe between static loops from either compiler.
static inline struct span static_block(uint64_t trips, uint32_t parts, uint32_t part) {
  uint64_t size = trips <= UINT32_MAX ? (uint32_t)trips / parts : trips / parts;
  uint64_t longer = trips - size * parts;
  uint64_t begin = size * part + MIN(part, longer);
  return (struct span){begin, begin + size + (part < longer)};
}

static inline uint64_t saturating_product(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// The chunk that starts at `begin`; empty if that is past the end.
static inline struct span chunk_at(uint64_t begin, uint64_t chunk, uint64_t trips) {
  begin = MIN(begin, trips);
  return (struct span){begin, begin + MIN(chunk, trips - begin)};
}
