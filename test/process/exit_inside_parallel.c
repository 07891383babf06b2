// One thread calls exit while the rest of its team is busy. The process ends with that status,
// and its exit handlers run.
// UNSUPPORTED: sanitizer
// RUN: %compile
// RUN: %run | count 40
#include "child.h"
#include "team_sizes.h"

static int leaver;

static void say_goodbye(void) { puts("goodbye"); }

static void leave_from_team(void) {
  int work = 0;
  atexit(say_goodbye);
#pragma omp parallel num_threads(3)
  {
#pragma omp barrier
    if (omp_get_thread_num() == leaver % 3) {
      usleep(2000);
#pragma omp task if (leaver % 2)
      exit(17);
#pragma omp taskwait
    }
    while (omp_get_thread_num() != 1) {
#pragma omp task
#pragma omp critical
      work = !work;
#pragma omp taskwait
    }
  }
}

int main(void) {
  for (leaver = 0; leaver < 40; leaver++)
    CHECK_EQUAL(status_of_child(leave_from_team), 17);
}
