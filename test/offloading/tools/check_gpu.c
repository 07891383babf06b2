// Wrong uses of a GPU's memory get their diagnoses, and a kernel that lasts shows in a stall
// report.
// REQUIRES: nvptx && clang-22
// RUN: %compile -g
// RUN: set +x; for name in host_reads_mapping unmapped_pointer freed_twice left_mapped; do \
// RUN:   %build/bin/tomte check %run $name; echo "status $?"; done 2>&1 | FileCheck %s
// RUN: env TOMTE_STALL_TIMEOUT=0.3 %run long_kernel 2>&1 | FileCheck %s --check-prefix=STALL
// RUN: %build/bin/tomte info | FileCheck %s --check-prefix=INFO
// INFO: cuda: NVIDIA {{.*}} (sm_{{[0-9]+}})
// INFO: most threads in a team: 1024

#include "cases.h"

#include <omp.h>
#include <stdio.h>
#include <sys/mman.h>

enum { N = 1024 };
static double field[N];

static void host_reads_mapping(void) {
  double *cells = field;
  // CHECK: tomte: check: error: the host touches device memory: byte 24 of `cells[0:N]`
  // CHECK-NEXT: the access is at check_gpu.c:[[# @LINE + 4]]
  // CHECK: was mapped at check_gpu.c:[[# @LINE + 2]]
  // CHECK: status 70
#pragma omp target data map(cells[0 : N]) use_device_ptr(cells)
  printf("%f\n", cells[3]);
}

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

static void freed_twice(void) {
  void *buffer = omp_target_alloc(N, 0);
  // CHECK: error: a double free of memory from omp_target_alloc
  // CHECK: status 70
  omp_target_free(buffer, 0);
  omp_target_free(buffer, 0);
}

static void left_mapped(void) {
  // CHECK: error: 1 mapping is left at exit
  // CHECK-NEXT: `field` (8192 bytes on device 0) was mapped at check_gpu.c:[[# @LINE + 2]]
  // CHECK: status 70
#pragma omp target enter data map(to : field)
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

MAIN_OF_CASES(CASE(host_reads_mapping), CASE(unmapped_pointer), CASE(freed_twice),
              CASE(left_mapped), CASE(long_kernel))
