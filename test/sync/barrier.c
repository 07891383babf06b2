// No thread leaves a barrier before all have arrived, whether they spin or sleep, at any team size.
// RUN: %compile
// RUN: %run
// RUN: env OMP_WAIT_POLICY=passive %run
// RUN: env OMP_WAIT_POLICY=active %run
// RUN: env TOMTE_TEST_MANY_CPUS=1 %run
// RUN: env TOMTE_TEST_MANY_CPUS=1 OMP_WAIT_POLICY=passive %run
#include "pretend_cpus.h"
#include "team_sizes.h"

#include <unistd.h>

static void pass_values_around(int size, int steps) {
  int *cells = calloc(size, sizeof *cells), members = 0;
#pragma omp parallel num_threads(size)
  {
    int own = omp_get_thread_num();
    count_up(&members);
    for (int step = 1; step <= steps; step++) {
      // Now and then one thread is so late that the others fall asleep.
      if (step % 100 == 3 && own == step % size)
        usleep(2000);
      cells[own] = step;
#pragma omp barrier
      CHECK_ALL(cells, size, step);
#pragma omp barrier
    }
  }
  CHECK_EQUAL(members, size);
  free(cells);
}

int main(void) {
#pragma omp barrier
  // Sizes on both sides of the shapes that a tree may have.
  static const int sizes[] = {
      4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, HUGE_TEAM / 2 + 1, HUGE_TEAM, 6};
  for (int size = 1; size <= 3; size++)
    pass_values_around(size, 500);
  for (int i = 0; i < COUNT_OF(sizes); i++)
    pass_values_around(sizes[i], 6);
}
