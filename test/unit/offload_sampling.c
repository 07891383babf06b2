// A profile times every operation while they come seldom, and few once they come fast. Either way
// its samples stand for all but the last few.
#include "check.h"
#include "tool/sampling.h"

enum { KINDS = 5, ROUNDS = 200000, LONGEST_GAP = 4093 };

// Returns the number of samples.
static int count_samples(int64_t ns_apart) {
  struct sampler *sampler = calloc(1, sizeof *sampler);
  int samples = 0, weights[KINDS] = {0};
  int64_t now = 0;
  for (int round = 1; round <= ROUNDS; round++)
    for (int kind = 0; kind < KINDS; kind++) {
      uint32_t weight = sampler_choose(sampler, 1 + kind, now += ns_apart);
      weights[kind] += (int)weight;
      samples += weight != 0;
      CHECK(weight == 0 || weights[kind] == round);
      CHECK(round - weights[kind] <= round / 2 && round - weights[kind] < LONGEST_GAP);
    }
  free(sampler);
  return samples;
}

// So many that some are bound to hash to one slot.
static void many_kinds_keep_their_counts(void) {
  enum { MANY = 500, TURNS = 1000 };
  struct sampler *sampler = calloc(1, sizeof *sampler);
  int samples = 0;
  for (int turn = 0; turn < TURNS; turn++)
    for (uint64_t kind = 1; kind <= MANY; kind++)
      samples += sampler_choose(sampler, kind * kind * kind, 0) != 0;
  CHECK(samples < 15 * MANY);
  free(sampler);
}

int main(void) {
  many_kinds_keep_their_counts();
  CHECK_EQUAL(count_samples(3000000), KINDS * ROUNDS);
  CHECK(count_samples(2000) < KINDS * ROUNDS / 1000);
}
