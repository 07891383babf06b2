// One heap serves files built with and without device LTO, also if only one of them allocates.
// REQUIRES: nvptx
// RUN: %compile -fno-offload-lto -DPASTED -c -o pasted.o
// RUN: %compile pasted.o
// RUN: %run
#include "check.h"

#include <stdlib.h>

int count_threads(void);

#ifdef PASTED
int count_threads(void) {
  int count = 0;
#pragma omp target parallel num_threads(3) map(count)
#pragma omp atomic
  count++;
  return count;
}
#else
int main(void) {
  int count = count_threads();
  CHECK_EQUAL(count, 3);
#pragma omp target map(count)
  {
    volatile int *numbers = malloc(count * sizeof *numbers);
    numbers[count - 1] = 7;
    count = numbers[count - 1];
    free((void *)numbers);
  }
  CHECK_EQUAL(count, 7);
}
#endif
