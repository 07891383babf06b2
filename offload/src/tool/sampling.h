// Chooses which operations a profile times on the device. Timing one costs as much as several brief
// kernels, so in a program that launches many, each timed one stands for others like it.
//
// All are timed while they come seldom. Otherwise the first few of each kind are, and then ever
// fewer, down to one in LONGEST_GAP.
#pragma once

#include <stdint.h>

enum { SAMPLER_BITS = 12 };

// Of one device. Empty when zeroed.
struct sampler {
  int64_t paid_until_ns; // the samples so far are covered by the time up to here
  // A kind that loses its slot to another starts afresh, which only makes for more samples.
  struct sampled_kind {
    uint64_t key;
    uint32_t seen, skipped; // the second since its last sample
  } kinds[1 << SAMPLER_BITS];
};

// `key` is equal for operations that should take about as long. Returns 0 if this one is not to be
// timed, and otherwise how many it stands for. Calls for one sampler never overlap.
uint32_t sampler_choose(struct sampler *sampler, uint64_t key, int64_t now);
