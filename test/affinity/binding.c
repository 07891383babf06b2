// Threads run on the CPUs of the places that the policy gives them. Six places that alternate
// between the first and last CPU make the test the same on every machine.
// RUN: %compile
// RUN: %run
#include "check.h"
#include <omp.h>
#include <sched.h>

static cpu_set_t process_mask;

static void check_thread(int place, int first, int count) {
  CHECK_EQUAL(omp_get_place_num(), place);
  CHECK_EQUAL(omp_get_partition_num_places(), count);
  int places[6];
  omp_get_partition_place_nums(places);
  CHECK_EQUAL(places[0], first);
  CHECK_EQUAL(places[count - 1], first + count - 1);

  int cpu;
  CHECK_EQUAL(omp_get_place_num_procs(place), 1);
  omp_get_place_proc_ids(place, &cpu);
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  CHECK(CPU_COUNT(&mask) == 1 && CPU_ISSET(cpu, &mask));
  CHECK_EQUAL(omp_get_num_procs(), CPU_COUNT(&process_mask));
}

__attribute__((noinline)) static void run_teams(void) {
  CHECK_EQUAL(omp_get_num_places(), 6);
  CHECK_EQUAL(omp_get_place_num_procs(6), 0);
  CHECK_EQUAL(omp_get_proc_bind(), omp_proc_bind_spread);
#pragma omp parallel num_threads(2)
  {
    int first = 3 * omp_get_thread_num();
    check_thread(first, first, 3);
    CHECK_EQUAL(omp_get_proc_bind(), omp_proc_bind_close);
#pragma omp parallel num_threads(3)
    check_thread(first + omp_get_thread_num(), first, 3);
    check_thread(first, first, 3);
  }
#pragma omp parallel num_threads(2) proc_bind(close)
  check_thread(omp_get_thread_num(), 0, 6);
#pragma omp parallel num_threads(12) proc_bind(close)
  check_thread(omp_get_thread_num() / 2, 0, 6);
#pragma omp parallel num_threads(3) proc_bind(master)
  check_thread(0, 0, 6);
  check_thread(0, 0, 6);
}

int main(void) {
  sched_getaffinity(0, sizeof process_mask, &process_mask);
  int low = 0;
  int high = CPU_SETSIZE - 1;
  while (!CPU_ISSET(low, &process_mask))
    low++;
  while (!CPU_ISSET(high, &process_mask))
    high--;
  char places[128];
  snprintf(places, sizeof places, "%d,%d,%d,%d,%d,%d", low, high, low, high, low, high);
  setenv("OMP_PLACES", places, 1);
  setenv("OMP_PROC_BIND", "spread,close", 1);
  run_teams();
}
