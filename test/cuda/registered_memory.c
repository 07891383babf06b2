// Host memory that is registered for a GPU serves the other GPUs too, and outlasts a hard pause.
// RUN: %compile
// RUN: env CUDA_MOCK_GPUS=sm_90,sm_90 %run
#include "check.h"
#include "cuda_mock.h"

#include <omp.h>

#pragma omp requires unified_shared_memory

int main(void) {
  int values[100] = {0};
#pragma omp target data map(values) device(0)
  for (int round = 0; round < 4; round++) {
#pragma omp target device(round % 2)
    values[99]++;
    CHECK_EQUAL(omp_pause_resource_all(omp_pause_hard), 0);
    CHECK_EQUAL(cuda_mock_counts().registrations, 1);
  }
  CHECK_EQUAL(omp_pause_resource_all(omp_pause_hard), 0);
  CHECK(values[99] == 4 && cuda_mock_counts().contexts == 0);
}
