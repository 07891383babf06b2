// Something to look at with `tomte trace` and `tomte profile`: the host fills each chunk, the
// device transforms it, and the host sums it. The table goes to the device with every chunk.
//
//   clang-22 --config=PREFIX/lib/tomte/clang-22.cfg -O2 -g --offload-arch=sm_90 pipeline.c
//   tomte trace ./a.out
#include <stdio.h>

enum { CHUNKS = 4, CELLS = 1 << 18, TERMS = 1 << 11, ROUNDS = 3 };
static float chunks[CHUNKS][CELLS], table[TERMS];
static double sums[CHUNKS];

static void submit(float *chunk, double *sum) {
#pragma omp task depend(out : chunk[0])
  for (int i = 0; i < CELLS; i++)
    chunk[i] = (float)(i % 2);
#pragma omp target teams distribute parallel for map(chunk[ : CELLS]) map(to : table) nowait       \
depend(inout : chunk[0])
  for (int i = 0; i < CELLS; i++) {
    float value = 0;
    for (int term = 0; term < TERMS; term++)
      value += table[term] * chunk[i];
    chunk[i] = value;
  }
#pragma omp task depend(in : chunk[0])
  {
    *sum = 0;
    for (int i = 0; i < CELLS; i++)
      *sum += chunk[i];
  }
}

int main(void) {
  for (int term = 0; term < TERMS; term++)
    table[term] = 1;
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int chunk = 0; chunk < CHUNKS; chunk++)
      submit(chunks[chunk], &sums[chunk]);
  }
  printf("sum of the last chunk: %.0f\n", sums[CHUNKS - 1]);
  return sums[CHUNKS - 1] != (double)CELLS / 2 * TERMS;
}
