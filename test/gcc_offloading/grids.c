// Each kind of kernel is launched with its own grid and parameters. The mock of libcuda checks
// those against the kernel, and finds memory that is freed too early. It runs no kernel.
// REQUIRES: has-cuda-mock
// RUN: %compile
// RUN: env LD_LIBRARY_PATH=%build/test/cuda TOMTE_HOST_DEVICES=0 LIBOMPTARGET_INFO=16 %t 2> launches
// RUN: FileCheck %s < launches
// RUN: env LD_LIBRARY_PATH=%build/test/cuda TOMTE_HOST_DEVICES=0 LIBOMPTARGET_INFO=16 \
// RUN:   TOMTE_GCC_KEEP_KERNELS=true %t 2>&1 | FileCheck %s --check-prefix=KEPT
// KEPT: fill$_omp_fn$0 runs on gcc's device runtime, since TOMTE_GCC_KEEP_KERNELS is set
// KEPT-NOT: SPMD
// The profile has the grid that `fill` was launched with, and not the first guess of one wave.
// RUN: env LD_LIBRARY_PATH=%build/test/cuda TOMTE_HOST_DEVICES=0 \
// RUN:   %build/bin/tomte profile --json -o profile %t && grep '"teams": 8448' profile
#include <omp.h>

static __attribute__((noipa)) void fill(int *values, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    values[i] = i;
}

static __attribute__((noipa)) void fill_with_teams(int *values, int teams, int threads) {
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)
  for (int i = 0; i < 1000; i++)
    values[i] = i;
}

static __attribute__((noipa)) void number_threads(int *values, int teams) {
#pragma omp target teams distribute parallel for num_teams(teams) nowait
  for (int i = 0; i < 1000; i++)
    values[i] = omp_get_thread_num();
}

int main(void) {
  int *values = omp_target_alloc(4000, 0);
  // CHECK: launching fill$_omp_fn$0 with 1 blocks of 256 threads in SPMD mode
  fill(values, 0);
  // CHECK: launching fill$_omp_fn$0 with 2 blocks of 256 threads
  fill(values, 9);
  // CHECK: launching fill$_omp_fn$0 with {{[1-9][0-9][0-9][0-9]}} blocks of 256 threads
  fill(values, 1 << 30);

  // CHECK: launching fill_with_teams$_omp_fn$0 with 3 blocks of 160 threads in generic mode
  fill_with_teams(values, 3, 128);
  // CHECK: launching fill_with_teams$_omp_fn$0 with 3 blocks of 288 threads
  fill_with_teams(values, 3, 129);

  // The soft stacks grow while earlier kernels may still use them.
  // CHECK: number_threads$_omp_fn$0 runs on gcc's device runtime, since it uses omp_get_thread_num
  // CHECK-DAG: with 1 blocks of 256 threads in warp-for-thread mode
  // CHECK-DAG: with 64 blocks of 256 threads in warp-for-thread mode
  for (int teams = 1; teams <= 64; teams *= 4)
    number_threads(values, teams);
#pragma omp taskwait
  omp_target_free(values, 0);
}
