// One thread makes a million tasks faster than they can start, and memory stays bounded. They are
// free, or one chain or one set of readers behind a slow head, or each has an address of its own.
// UNSUPPORTED: sanitizer
// RUN: %compile
// RUN: for mode in free chain readers addresses; do env OMP_NUM_THREADS=2 %run $mode || exit; done
// RUN: for mode in free addresses; do env OMP_NUM_THREADS=1 %run $mode || exit; done
#include "process_status.h"
#include "team_sizes.h"

#include <unistd.h>

enum { TASKS = 1000000 };
static unsigned char runs[TASKS];
static int next;

static void create(char mode, int i) {
  if (mode == 'c') {
#pragma omp task depend(inout : next)
    runs[i] += next++ == i;
  } else if (mode == 'r') {
#pragma omp task depend(in : next)
    runs[i]++;
  } else if (mode == 'a') {
#pragma omp task depend(out : runs[i])
    runs[i]++;
  } else {
#pragma omp task
    runs[i]++;
  }
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  long before = peak_memory();
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : next)
    usleep(200000);
    for (int i = 0; i < TASKS; i++)
      create(argv[1][0], i);
  }
  CHECK_ALL(runs, TASKS, 1);
  CHECK(peak_memory() - before < 100 << 20); // 50 MB of them are for the idle teammate's sake
}
