// Rows that a runtime would lose by running everything on one thread, or by sleeping at once.
#include "bench.h"
#include "visits.h"

#include <omp.h>

enum { TASKS = 512 };
static const double SHORT_WORK = 10e-6, LONG_WORK = 200e-6;

static void work(double seconds) {
  compute_for(seconds);
  visit();
}

static void spread_from_loop(long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
    for (int j = 0; j < TASKS; j++) {
#pragma omp task
      work(SHORT_WORK);
    }
#pragma omp taskwait
  }
  expect_visits(count * TASKS);
}

static void spread_from_taskloop(long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
#pragma omp taskloop grainsize(1)
    for (int j = 0; j < TASKS; j++)
      work(SHORT_WORK);
  }
  expect_visits(count * TASKS);
}

static void taken_from_busy_producer(long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
#pragma omp task
    work(LONG_WORK);
    work(LONG_WORK);
#pragma omp taskwait
  }
  expect_visits(count * 2);
}

static double region_after_serial_work(void) {
  enum { REGIONS = 301 };
  double seconds[REGIONS];
  for (int i = 0; i < REGIONS; i++) {
    compute_for(LONG_WORK);
    double start = now();
#pragma omp parallel
    visit();
    seconds[i] = now() - start;
  }
  expect_visits(REGIONS * omp_get_max_threads());
  return median(seconds, REGIONS);
}

ROWS(REPEATED(spread_from_loop, TASKS), REPEATED(spread_from_taskloop, TASKS),
     REPEATED(taken_from_busy_producer, 1), MEASURED(region_after_serial_work))
