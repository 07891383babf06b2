// Blocked matrix product with one deferred target region per block triple,
// ordered only by depend clauses, each holding a parallel loop. The inputs are
// small integers, so the float result is exact. Arguments: block size, size.
// RUN: %compile
// RUN: %run 64 256 | FileCheck %s
// RUN: %run 256 512 | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %run 64 256 | FileCheck %s
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run 64 256 | FileCheck %s
// RUN: for threads in %if gpu %{ 4 %} %else %{ 1 2 4 16 %}; \
// RUN:   do for helpers in 0 1 8; do \
// RUN:   env OMP_NUM_THREADS=$threads LIBOMP_NUM_HIDDEN_HELPER_THREADS=$helpers %run 16 64 \
// RUN:   | FileCheck %s || exit; done; done
// CHECK: PASS
#include "check.h"

#include <stdio.h>
#include <stdlib.h>

static int bs, nb;

static int left(int r, int c) { return (3 * r + 5 * c) % 7 - 2; }
static int right(int r, int c) { return (r + 4 * c) % 9 - 3; }
static float *block(float *m, int r, int c) { return m + (size_t)(r * nb + c) * bs * bs; }
static float *cell(float *m, int r, int c) {
  return block(m, r / bs, c / bs) + r % bs * bs + c % bs;
}

int main(int argc, char **argv) {
  bs = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 64;
  int n = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 256;
  if (bs < 1 || n < 1 || n > 16384 || n % bs) {
    puts("FAIL: the size must be a multiple of the block size, at most 16384");
    return 2;
  }
  nb = n / bs;
  float *a = calloc((size_t)n * n, sizeof *a);
  float *b = calloc((size_t)n * n, sizeof *b);
  float *c = calloc((size_t)n * n, sizeof *c);
  CHECK(a && b && c);
  for (int r = 0; r < n; r++)
    for (int s = 0; s < n; s++) {
      *cell(a, r, s) = left(r, s);
      *cell(b, r, s) = right(r, s);
    }

#pragma omp parallel
#pragma omp masked
  for (int t = 0; t < nb * nb * nb; t++) {
    int i = t / (nb * nb), j = t / nb % nb, k = t % nb;
    int w = bs, len = bs * bs;
    float *x = block(a, i, k), *y = block(b, k, j), *z = block(c, i, j);
#pragma omp target nowait depend(in : x[0], y[0]) depend(inout : z[0])                             \
    map(to : x[0 : len], y[0 : len]) map(tofrom : z[0 : len])
#pragma omp parallel for
    for (int r = 0; r < w; r++)
      for (int m = 0; m < w; m++)
        for (int s = 0; s < w; s++)
          z[r * w + s] += x[r * w + m] * y[m * w + s];
  }

  // The inputs repeat every 7 rows and 9 columns, and so does the product.
  int want[7][9] = {{0}};
  for (int r = 0; r < 7; r++)
    for (int s = 0; s < 9; s++)
      for (int m = 0; m < n; m++)
        want[r][s] += left(r, m) * right(m, s);
  long bad = 0;
  for (int r = 0; r < n; r++)
    for (int s = 0; s < n; s++)
      bad += *cell(c, r, s) != (float)want[r % 7][s % 9];
  free(a);
  free(b);
  free(c);
  if (bad) {
    printf("FAIL: %ld wrong cells\n", bad);
    return 1;
  }
  puts("PASS");
  return 0;
}
