// Many independent deferred regions map the same large read-only table, so its
// device copy is made and dropped while others use it. Every region must see
// the whole table as it is in this round.
// RUN: %compile
// RUN: %run | FileCheck %s
// RUN: env OMP_NUM_THREADS=4 %run | FileCheck %s
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 OMP_NUM_THREADS=4 %run | FileCheck %s
// CHECK: PASS
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEN = 1 << 18, JOBS = 32, ROUNDS = 10 };

int main(void) {
  int *table = malloc(LEN * sizeof *table), seen[JOBS], bad = 0;
  if (!table)
    return 2;
  for (int round = 1; round <= ROUNDS; round++) {
    for (int i = 0; i < LEN; i++)
      table[i] = round;
#pragma omp parallel for
    for (int j = 0; j < JOBS; j++) {
      int *out = seen + j;
#pragma omp target nowait map(to : table[0 : LEN]) map(from : out[0 : 1])
      {
        int sum = 0;
        for (int i = LEN - 1; i >= 0; i -= 1024)
          sum += table[i];
        out[0] = sum;
      }
    }
    for (int j = 0; j < JOBS; j++)
      bad += seen[j] != round * (LEN / 1024);
    bad += omp_target_is_present(table, omp_get_default_device()) != 0;
  }
  free(table);
  if (bad) {
    printf("FAIL: %d partial tables or leftover mappings\n", bad);
    return 1;
  }
  puts("PASS");
  return 0;
}
