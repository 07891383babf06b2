// Time and memory at ten times the work, as a multiple of ten times those at the usual amount.
// 1 is linear growth.
#include "bench.h"
#include "process_status.h"
#include "visits.h"

#include <omp.h>

enum { USUAL_TASKS = 50000, THREADS_PER_CPU = 8, REGIONS = 50 };

static void tasks(int factor) {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < factor * USUAL_TASKS; i++) {
#pragma omp task
    visit();
  }
  expect_visits(factor * USUAL_TASKS);
}

// A chain in which each task also has an address of its own. Only the addresses are used.
static void dependences(int factor) {
  __attribute__((unused)) static char links[10 * USUAL_TASKS + 1];
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < factor * USUAL_TASKS; i++) {
#pragma omp task depend(in : links[i]) depend(out : links[i + 1])
    visit();
  }
  expect_visits(factor * USUAL_TASKS);
}

static void threads(int factor) {
  int cpus = omp_get_num_procs() < 16 ? omp_get_num_procs() : 16;
  for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel num_threads(factor * THREADS_PER_CPU * cpus)
    visit();
  }
  expect_visits(REGIONS * factor * THREADS_PER_CPU * cpus);
}

static double median_seconds(void (*work)(int), int factor) {
  enum { RUNS = 7 };
  double seconds[RUNS];
  for (int i = 0; i < RUNS; i++) {
    double start = now();
    work(factor);
    seconds[i] = now() - start;
  }
  return median(seconds, RUNS);
}

static double time_growth(void (*work)(int)) {
  double usual = median_seconds(work, 1);
  return median_seconds(work, 10) / (10 * usual);
}

static double memory_growth(void (*work)(int)) {
  long before = resident_memory();
  work(1);
  long usual = peak_memory() - before;
  work(10);
  return (peak_memory() - before) / (10.0 * usual);
}

#define GROWTH_OF(work)                                                                            \
  static double work##_time(void) { return time_growth(work); }                                    \
  static double work##_memory(void) { return memory_growth(work); }
GROWTH_OF(tasks)
GROWTH_OF(dependences)
GROWTH_OF(threads)

ROWS(MEASURED(tasks_time), MEASURED(tasks_memory), MEASURED(dependences_time),
     MEASURED(dependences_memory), MEASURED(threads_time), MEASURED(threads_memory))
