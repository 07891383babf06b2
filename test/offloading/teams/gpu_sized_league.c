// A kernel shaped for a GPU, with thousands of teams, a wide thread limit and
// two levels of parallel loops, must give the exact sum in reasonable time on
// a small machine too.
// RUN: %compile
// RUN: %run | FileCheck %s
// CHECK: PASS
#include <stdio.h>

enum { TEAMS = 3000, WIDTH = 96, DEPTH = 6 };

int main(void) {
  long total = 0;
#pragma omp target teams distribute num_teams(TEAMS) thread_limit(WIDTH) map(tofrom : total)
  for (int t = 0; t < TEAMS; t++) {
#pragma omp parallel for
    for (int w = 0; w < WIDTH; w++) {
      int part = 0;
#pragma omp parallel for reduction(+ : part)
      for (int d = 1; d <= DEPTH; d++)
        part += d;
#pragma omp atomic
      total += part;
    }
  }
  if (total != (long)TEAMS * WIDTH * DEPTH * (DEPTH + 1) / 2) {
    printf("FAIL: total %ld\n", total);
    return 1;
  }
  puts("PASS");
  return 0;
}
