// Short loops at the very ends of their types, going up and down with small and huge steps, visit
// the same values as they do serially. No loop variable or iteration count overflows.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

static uint64_t mix(uint64_t x) { return (x ^ x >> 29) * 0x9e3779b97f4a7c15 + 1; }

#define SAME_AS_SERIAL(type, from, test, to, advance, by)                                          \
  do {                                                                                             \
    volatile type opaque[] = {from, to, by};                                                       \
    type first = opaque[0], bound = opaque[1], step = opaque[2];                                   \
    uint64_t want = 0, got = 0, trips = 0, ran = 0;                                                \
    for (type i = first; i test bound; i advance step)                                             \
      want += mix(i), trips++;                                                                     \
    _Pragma("omp parallel for schedule(runtime) reduction(+ : got, ran)") for (type i = first;     \
                                                                               i test bound;       \
                                                                               i advance step) {   \
      got += mix(i);                                                                               \
      CHECK(++ran <= trips);                                                                       \
    }                                                                                              \
    CHECK(got == want && ran == trips);                                                            \
  } while (0)

static void every_end(void) {
  SAME_AS_SERIAL(int, INT_MAX - 100, <, INT_MAX, +=, 1);
  SAME_AS_SERIAL(int, INT_MIN + 99, >, INT_MIN, -=, 3);
  SAME_AS_SERIAL(int, 0, <, 1 << 30, +=, 1 << 24);
  SAME_AS_SERIAL(int, 5, <, -5, +=, 1);
  SAME_AS_SERIAL(unsigned, UINT_MAX - 100, <, UINT_MAX, +=, 5);
#ifdef __clang__
  // gcc 12 hands the runtime a positive step for this loop.
  SAME_AS_SERIAL(unsigned, 100, >, 0, -=, 4);
#endif
  SAME_AS_SERIAL(int64_t, INT64_MAX - 100, <, INT64_MAX, +=, 1);
  SAME_AS_SERIAL(int64_t, INT64_MIN + 99, >, INT64_MIN, -=, 3);
  SAME_AS_SERIAL(int64_t, 0, <, 1LL << 62, +=, 1LL << 56);
  SAME_AS_SERIAL(uint64_t, UINT64_MAX - 100, <, UINT64_MAX, +=, 1);
  SAME_AS_SERIAL(uint64_t, UINT64_MAX, >, UINT64_MAX - 100, -=, 7);
  SAME_AS_SERIAL(uint64_t, 100, >, 0, -=, 4);
  SAME_AS_SERIAL(uint64_t, INT64_MAX - 50ULL, <, INT64_MAX + 50ULL, +=, 3);
  SAME_AS_SERIAL(uint64_t, 1ULL << 63, >, 0, -=, 1ULL << 57);
}

static void with_every_schedule(int size) {
  static const int chunks[] = {0, 7, 2000000000};
  for (omp_sched_t kind = omp_sched_static; kind <= omp_sched_guided; kind++)
    for (int c = 0; c < COUNT_OF(chunks); c++) {
      fprintf(stderr, "  %d threads, kind %d, chunk %d\n", size, kind, chunks[c]);
      omp_set_schedule(kind, chunks[c]);
      every_end();
      omp_set_schedule(kind | omp_sched_monotonic, chunks[c]);
      every_end();
    }
}

// Loops too long to run: the chunks are taken as gcc's code takes them, and only measured.
typedef unsigned long long bound;
typedef bool loop_start(bool up, bound first, bound end, bound step, bound chunk, bound *, bound *);
loop_start GOMP_loop_ull_dynamic_start, GOMP_loop_ull_nonmonotonic_dynamic_start,
    GOMP_loop_ull_guided_start;
bool GOMP_loop_ull_dynamic_next(bound *, bound *),
    GOMP_loop_ull_nonmonotonic_dynamic_next(bound *, bound *),
    GOMP_loop_ull_guided_next(bound *, bound *);
void GOMP_loop_end(void);

static void chunks_add_up(loop_start *start, bool (*next)(bound *, bound *), bound chunk) {
  bound total = 0;
#pragma omp parallel reduction(+ : total)
  {
    bound from, to;
    for (bool more = start(true, 0, ULLONG_MAX, 1, chunk, &from, &to); more;
         more = next(&from, &to)) {
      CHECK(from < to);
      total += to - from;
    }
    GOMP_loop_end();
  }
  CHECK_EQUAL(total, ULLONG_MAX);
}

static void longest_loops(int size) {
  chunks_add_up(GOMP_loop_ull_dynamic_start, GOMP_loop_ull_dynamic_next, (1ULL << 60) + size);
  chunks_add_up(GOMP_loop_ull_nonmonotonic_dynamic_start, GOMP_loop_ull_nonmonotonic_dynamic_next,
                (1ULL << 55) + size);
  chunks_add_up(GOMP_loop_ull_guided_start, GOMP_loop_ull_guided_next, 1);
}

int main(void) { AT_TEAM_SIZES(with_every_schedule, longest_loops); }
