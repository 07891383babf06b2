#include "tool/sampling.h"

#include "base/basics.h"

enum {
  // A sample costs about 25 µs of the host's time and of the device's, and as much again where it
  // cuts a graph in two.
  NS_FOR_EACH_SAMPLE = 3 * MILLISECOND,
  MOST_SAMPLES_SAVED = 32,
  // A kind's gap is this part of its count. The longest is a prime, and so in step with no cycle.
  GAP_DIVISOR = 2,
  LONGEST_GAP = 4093,
  SLOTS_FOR_KIND = 8,
};

// Two kinds that took turns in one slot would always be new, and so always be timed.
static struct sampled_kind *find_kind(struct sampler *sampler, uint64_t key) {
  size_t home = key * 0x9e3779b97f4a7c15 >> (64 - SAMPLER_BITS);
  struct sampled_kind *rarest = &sampler->kinds[home];
  for (size_t step = 0; step < SLOTS_FOR_KIND; step++) {
    struct sampled_kind *kind = &sampler->kinds[(home + step) % (1 << SAMPLER_BITS)];
    if (kind->key == key)
      return kind;
    rarest = kind->seen < rarest->seen ? kind : rarest;
  }
  *rarest = (struct sampled_kind){.key = key};
  return rarest;
}

uint32_t sampler_choose(struct sampler *sampler, uint64_t key, int64_t now) {
  struct sampled_kind *kind = find_kind(sampler, key);
  uint32_t gap = smaller(kind->seen / GAP_DIVISOR, LONGEST_GAP);
  kind->seen += kind->seen < UINT32_MAX;
  if (++kind->skipped < gap && now < sampler->paid_until_ns + NS_FOR_EACH_SAMPLE)
    return 0;
  int64_t earliest = now - (int64_t)MOST_SAMPLES_SAVED * NS_FOR_EACH_SAMPLE;
  sampler->paid_until_ns =
      (sampler->paid_until_ns < earliest ? earliest : sampler->paid_until_ns) + NS_FOR_EACH_SAMPLE;
  if (sampler->paid_until_ns > now)
    sampler->paid_until_ns = now;
  uint32_t weight = kind->skipped;
  kind->skipped = 0;
  return weight;
}
