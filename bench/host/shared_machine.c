// How the runtime behaves towards a machine that it does not have to itself.
#include "bench.h"
#include "leaves.h"
#include "neighbour.h"
#include "visits.h"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

// Steps of about 2 us between barriers, for many time slices. The mean counts, since the loss
// comes in rare long waits.
static double seconds_per_step(void) {
  long steps = 0;
  int stop = 0;
  double start = now();
#pragma omp parallel
  while (!stop) {
    for (int i = 0; i < 16; i++) {
      if (child_of(i, 0, ROUNDS_PER_STEP))
        visit();
#pragma omp barrier
    }
#pragma omp single
    steps += 16, stop = now() - start > 0.3;
  }
  double seconds = now() - start;
  expect_visits(steps * omp_get_max_threads());
  return seconds / steps;
}

static double barriers_beside_busy_process(void) { return beside_busy_process(seconds_per_step); }

static double barriers_confined_to_one_cpu(void) {
  int cpu = sched_getcpu();
#pragma omp parallel
  keep_to_cpu(cpu);
  return seconds_per_step();
}

static void one_region(void) {
#pragma omp parallel
  visit();
  expect_visits(omp_get_max_threads());
}

static void nap(void) { usleep(40000); }

static void rare_regions(void) {
  for (int i = 0; i < 5; i++) {
    one_region();
    nap();
  }
}

static double idle_cpu(void) {
  one_region();
  usleep(400000);
  return cpu_share_during(nap);
}

static double cpu_between_regions(void) { return cpu_share_during(rare_regions); }

// One thread sleeps while another waits for it: at a barrier, a task, a turn, a section, a lock.
static void wait_in_every_way(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    nap(), visit();
#pragma omp single
#pragma omp task
    nap(), visit();
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 2; i++) {
#pragma omp ordered
      nap(), visit();
    }
#pragma omp critical
    nap(), visit();
#pragma omp barrier
    omp_set_lock(&lock);
    nap(), visit();
    omp_unset_lock(&lock);
  }
  omp_destroy_lock(&lock);
  expect_visits(8);
}

static double cpu_while_waiting(void) { return cpu_share_during(wait_in_every_way); }
// The table of rows gives this one OMP_WAIT_POLICY=passive.
static double cpu_while_passive(void) { return cpu_while_waiting(); }

ROWS(MEASURED(barriers_beside_busy_process), MEASURED(barriers_confined_to_one_cpu),
     MEASURED(idle_cpu), MEASURED(cpu_between_regions), MEASURED(cpu_while_waiting),
     MEASURED(cpu_while_passive), MEASURED(start_time), MEASURED(start_memory))
