// A helper asks the driver about faults while a deferred region is slow to finish. If the program
// could end during that call, the helper would report the driver's shutdown as a fault.
// RUN: %compile
// RUN: env CUDA_MOCK_GPUS=sm_90 %run
// RUN: env CUDA_MOCK_GPUS=sm_90:no-memory-operations %run
#include "check.h"
#include "cuda_mock.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_bool query_has_begun, query_goes_on;

static void let_region_finish_meanwhile(void) {
  query_has_begun = true;
  cuda_mock_hold(false);
  usleep(50000);
  query_goes_on = true;
}

__attribute__((destructor)) static void before_driver_shuts_down(void) { CHECK(query_goes_on); }

int main(void) {
  int x = 0;
#pragma omp target enter data map(to : x)
#pragma omp target map(x)
  x++;
#pragma omp target update from(x)
  cuda_mock_hold(true);
  cuda_mock_before_next_stream_query(let_region_finish_meanwhile);
#pragma omp target nowait map(x)
  x++;
  while (!query_has_begun)
    usleep(100);
#pragma omp taskwait
}
