// The overhead of each construct, with bodies that do just enough to be checked.
#include "bench.h"
#include "visits.h"

#include <omp.h>

enum { ITERATIONS = 1024, THREADS_PER_CPU = 3 };

static void regions_of(int size, long count) {
  for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(size)
    visit();
  }
}

static void barriers_of(int size, long count) {
#pragma omp parallel num_threads(size)
  for (long i = 0; i < count; i++) {
    visit();
#pragma omp barrier
  }
  expect_visits(count * size);
}

static void parallel(long count) {
  for (long i = 0; i < count; i++) {
#pragma omp parallel
    visit();
  }
  expect_visits(count * omp_get_max_threads());
}

static void barrier(long count) { barriers_of(omp_get_max_threads(), count); }

static void reduction(long count) {
  long size = omp_get_max_threads();
  for (long i = 0; i < count; i++) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long j = 1; j <= size; j++)
      sum += j;
    CHECK_EQUAL(sum, size * (size + 1) / 2);
  }
}

static void single(long count) {
#pragma omp parallel
  for (long i = 0; i < count; i++) {
#pragma omp single
    visit();
  }
  expect_visits(count);
}

static void critical(long count) {
  long total = 0;
#pragma omp parallel for
  for (long i = 0; i < count; i++) {
#pragma omp critical
    total++;
  }
  CHECK_EQUAL(total, count);
}

static void lock(long count) {
  long total = 0;
  omp_lock_t guard;
  omp_init_lock(&guard);
#pragma omp parallel for
  for (long i = 0; i < count; i++) {
    omp_set_lock(&guard);
    total++;
    omp_unset_lock(&guard);
  }
  omp_destroy_lock(&guard);
  CHECK_EQUAL(total, count);
}

static void lock_uncontended(long count) {
#pragma omp parallel
  {
    omp_lock_t own;
    omp_init_lock(&own);
    for (long i = 0; i < count; i++) {
      omp_set_lock(&own);
      visit();
      omp_unset_lock(&own);
    }
    omp_destroy_lock(&own);
  }
  expect_visits(count * omp_get_max_threads());
}

static void ordered(long count) {
  long next = 0;
#pragma omp parallel for ordered schedule(static, 1)
  for (long i = 0; i < count; i++) {
#pragma omp ordered
    CHECK_EQUAL(next++, i);
  }
  CHECK_EQUAL(next, count);
}

static void dynamic_chunk(long count) {
#pragma omp parallel
  for (long i = 0; i < count; i++) {
#pragma omp for schedule(dynamic)
    for (int j = 0; j < ITERATIONS; j++)
      visit();
  }
  expect_visits(count * ITERATIONS);
}

static void guided_loop(long count) {
#pragma omp parallel
  for (long i = 0; i < count; i++) {
#pragma omp for schedule(guided)
    for (int j = 0; j < ITERATIONS; j++)
      visit();
  }
  expect_visits(count * ITERATIONS);
}

// Neither size is 1, which every runtime treats apart. On two CPUs the larger one has to be 3.
static void team_size_change(long count) {
  int large = omp_get_max_threads() > 3 ? omp_get_max_threads() : 3, small = (large + 1) / 2;
  for (long i = 0; i < count; i++) {
    regions_of(large, 1);
    regions_of(small, 1);
  }
  expect_visits(count * (large + small));
}

static void inner_regions(long count, int outer, int inner) {
#pragma omp parallel num_threads(outer)
  regions_of(inner, count);
}

static void nested(long count) {
  int inner = omp_get_max_threads() > 3 ? omp_get_max_threads() / 2 : 2;
  omp_set_max_active_levels(2);
  inner_regions(count, 2, inner);
  expect_visits(count * 2 * inner);
}

static void nested_inactive(long count) {
  omp_set_max_active_levels(1);
  inner_regions(count, omp_get_max_threads(), 2);
  expect_visits(count * omp_get_max_threads());
}

static void oversubscribed_parallel(long count) {
  regions_of(THREADS_PER_CPU * omp_get_num_procs(), count);
  expect_visits(count * THREADS_PER_CPU * omp_get_num_procs());
}

static void oversubscribed_barrier(long count) {
  barriers_of(THREADS_PER_CPU * omp_get_num_procs(), count);
}

ROWS(REPEATED(parallel, 1), REPEATED(barrier, 1), REPEATED(reduction, 1), REPEATED(single, 1),
     REPEATED(critical, 1), REPEATED(lock, 1), REPEATED(lock_uncontended, 1), REPEATED(ordered, 1),
     REPEATED(dynamic_chunk, ITERATIONS), REPEATED(guided_loop, 1), REPEATED(team_size_change, 2),
     REPEATED(nested, 1), REPEATED(nested_inactive, 1), REPEATED(oversubscribed_parallel, 1),
     REPEATED(oversubscribed_barrier, 1))
