// A GPU kernel's fault gets its diagnosis, and a kernel that lasts shows in a stall report.
// REQUIRES: nvptx && clang-22
// RUN: %compile -g
// RUN: { %build/bin/tomte check %run unmapped_pointer; echo "status $?"; } 2>&1 | FileCheck %s
// RUN: env TOMTE_STALL_TIMEOUT=0.3 %run long_kernel 2>&1 | FileCheck %s --check-prefix=STALL
// RUN: %build/bin/tomte info | FileCheck %s --check-prefix=INFO
// INFO: cuda: NVIDIA {{.*}} (sm_{{[0-9]+}})
// INFO: most threads in a team: 1024

#include "cases.h"

#include <omp.h>
#include <sys/mman.h>

enum { N = 1024 };
static double field[N];

// Some GPUs reach ordinary host memory, so this is memory that nobody can reach.
static void unmapped_pointer(void) {
  double *input = mmap(NULL, sizeof field, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // CHECK: error: a kernel touches unmapped memory
  // CHECK: the kernel is at check_gpu.c:[[# @LINE + 3]]
  // CHECK: its pointer `input` holds 0x{{.*}}, which is not mapped
  // CHECK: status 70
#pragma omp target teams distribute parallel for map(field)
  for (int i = 0; i < N; i++)
    field[i] = input[i];
}

// The first region starts the device, which may get a report of its own.
static void long_kernel(void) {
#pragma omp target
  {
  }
  // STALL: waits for the target region at {{.*}}check_gpu.c:[[# @LINE + 3]]
  // STALL: stream {{[0-9]+}} of device 0 (NVIDIA {{.*}}) has {{[0-9]+}} step{{s?}} to finish
  // STALL-NEXT: its latest kernel is at {{.*}}check_gpu.c:[[# @LINE + 1]]
#pragma omp target
  for (double start = omp_get_wtime(); omp_get_wtime() < start + 1.5;) {
  }
}

MAIN_OF_CASES(CASE(unmapped_pointer), CASE(long_kernel))
