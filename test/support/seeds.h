// Seeded property tests. The arguments are the number of cases and the first seed, which is drawn
// afresh if it is left out. However a case fails, hangs included, its seed is printed.
#ifndef TOMTE_TEST_SEEDS_H
#define TOMTE_TEST_SEEDS_H

#include "check.h"

#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#pragma omp declare target
static inline uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t x = (a ^ a >> 31) * 0x9e3779b97f4a7c15U + b;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9U;
  return x ^ x >> 32;
}
#pragma omp end declare target

static inline uint64_t draw(uint64_t *state, uint64_t below) {
  *state = mix(*state, 1);
  return below ? *state % below : *state;
}

static char seed_report[64];

static inline void report_seed(int signal_number) {
  if (write(STDERR_FILENO, seed_report, strlen(seed_report)) >= 0 && signal_number)
    signal(signal_number, SIG_DFL);
  if (signal_number)
    raise(signal_number);
}

#define REQUIRE(condition) ((condition) ? (void)0 : (report_seed(0), CHECK(condition)))

static inline void for_each_seed(int argc, char **argv, void (*check)(uint64_t seed)) {
  enum { SECONDS_FOR_A_CASE = 60 };
  CHECK(argc > 1);
  uint64_t count = strtoull(argv[1], NULL, 10);
  uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : mix(time(NULL), getpid()) >> 16;
  signal(SIGALRM, report_seed);
  signal(SIGSEGV, report_seed);
  signal(SIGABRT, report_seed);
  for (uint64_t seed = first; seed < first + count; seed++) {
    snprintf(seed_report, sizeof seed_report, "failed with the arguments: 1 %llu\n",
             (unsigned long long)seed);
    alarm(SECONDS_FOR_A_CASE);
    check(seed);
  }
  alarm(0);
  printf("%llu cases passed\n", (unsigned long long)count);
}

#endif
