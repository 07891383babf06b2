// Every schedule gives out each iteration once, in chunks of its size, for all four index types.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <stdint.h>

enum { MOST = 1000 };
static const int TRIPS[] = {0, 1, 5, 64, 211, MOST}, CHUNKS[] = {1, 7, 300};

static int owner[MOST], visits[MOST], last;

typedef enum { ANY_ORDER, INCREASING } order;

#define LOOP(type, directive, in_order)                                                            \
  do {                                                                                             \
    long previous = -1;                                                                            \
    _Pragma(directive) for (type i = 10; i < (type)(10 + 3 * trips); i += 3) {                     \
      int index = (i - 10) / 3;                                                                    \
      CHECK(index < trips && (!(in_order) || index > previous));                                   \
      if (index % 97 == 1)                                                                         \
        sched_yield();                                                                             \
      count_up(&visits[index]);                                                                    \
      owner[index] = omp_get_thread_num();                                                         \
      previous = last = index;                                                                     \
    }                                                                                              \
  } while (0)

#define TEXT(...) #__VA_ARGS__
#define SCHEDULE(name, in_order, ...)                                                              \
  static void name(int type, int trips, __attribute__((unused)) int chunk) {                       \
    if (type == 0)                                                                                 \
      LOOP(int32_t, TEXT(omp for lastprivate(last) schedule(__VA_ARGS__)), in_order);              \
    else if (type == 1)                                                                            \
      LOOP(uint32_t, TEXT(omp for lastprivate(last) schedule(__VA_ARGS__)), in_order);             \
    else if (type == 2)                                                                            \
      LOOP(int64_t, TEXT(omp for lastprivate(last) schedule(__VA_ARGS__)), in_order);              \
    else                                                                                           \
      LOOP(uint64_t, TEXT(omp for lastprivate(last) schedule(__VA_ARGS__)), in_order);             \
  }
SCHEDULE(in_blocks, INCREASING, static)
SCHEDULE(round_robin, INCREASING, static, chunk)
SCHEDULE(dynamic, ANY_ORDER, nonmonotonic : dynamic, chunk)
SCHEDULE(dynamic_in_order, INCREASING, monotonic : dynamic, chunk)
SCHEDULE(guided, ANY_ORDER, guided, chunk)
SCHEDULE(guided_in_order, INCREASING, monotonic : guided, chunk)
SCHEDULE(automatic, ANY_ORDER, auto)
SCHEDULE(for_simd, ANY_ORDER, simd : static, chunk)
SCHEDULE(at_run_time, ANY_ORDER, runtime)
SCHEDULE(at_run_time_in_order, INCREASING, monotonic : runtime)

static void check_blocks(int size, int trips) {
  int counts[LARGEST_TEAM] = {0};
  for (int i = 0; i < trips; i++) {
    CHECK(i == 0 || owner[i] == owner[i - 1] || counts[owner[i]] == 0);
    CHECK(++counts[owner[i]] <= (trips + size - 1) / size);
  }
}

static void check_chunks(omp_sched_t kind, int size, int trips, int chunk) {
  for (int i = 0, run = 0; i < trips; i++, run++) {
    if (kind == omp_sched_static)
      CHECK_EQUAL(owner[i], i / chunk % size);
    if (i == 0 || owner[i] == owner[i - 1])
      continue;
    CHECK(kind != omp_sched_dynamic || i % chunk == 0);
    CHECK(kind != omp_sched_guided || run >= chunk);
    run = 0;
  }
}

// A chunk of 0 is one block for each thread.
static void check_loop(void (*loop)(int, int, int), omp_sched_t kind, int chunk) {
  int size = omp_get_max_threads();
  omp_set_schedule(kind, chunk);
#pragma omp parallel
  for (int t = 0; t < COUNT_OF(TRIPS); t++)
    for (int type = size > 3 ? t % 4 : 0; type < 4; type += size > 3 ? 4 : 1) {
      int trips = TRIPS[t];
      loop(type, trips, chunk);
#pragma omp single
      {
        for (int i = 0; i < MOST; visits[i++] = 0)
          CHECK_EQUAL(visits[i], i < trips);
        CHECK(trips == 0 || last == trips - 1);
        if (chunk)
          check_chunks(kind, size, trips, chunk);
        else
          check_blocks(size, trips);
      }
    }
}

static void every_schedule(int size) {
  check_loop(in_blocks, omp_sched_static, 0);
  check_loop(at_run_time, omp_sched_static, 0);
  check_loop(automatic, omp_sched_auto, 1);
  for (int c = 0; c < COUNT_OF(CHUNKS); c += size > 8 ? 2 : 1) {
    check_loop(round_robin, omp_sched_static, CHUNKS[c]);
    check_loop(dynamic, omp_sched_dynamic, CHUNKS[c]);
    check_loop(dynamic_in_order, omp_sched_dynamic, CHUNKS[c]);
    check_loop(guided, omp_sched_guided, CHUNKS[c]);
    check_loop(guided_in_order, omp_sched_guided, CHUNKS[c]);
    check_loop(for_simd, omp_sched_auto, CHUNKS[c]);
    for (omp_sched_t kind = omp_sched_static; kind <= omp_sched_auto; kind++) {
      check_loop(at_run_time, kind, CHUNKS[c]);
      check_loop(at_run_time_in_order, kind, CHUNKS[c]);
    }
  }
}

int main(void) { AT_TEAM_SIZES(every_schedule); }
