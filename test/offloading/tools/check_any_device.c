// The host's wrong uses of device memory get the same diagnoses on the host device and on a GPU.
// REQUIRES: host-device || nvptx || cuda-mock
// UNSUPPORTED: sanitizer, !clang-22
// NO-VALGRIND: valgrind refuses the address range in which device memory is guarded
// RUN: %compile -O0 -g
// RUN: set +x; for name in host_reads_mapping freed_twice left_mapped; do \
// RUN:   %build/bin/tomte check %run $name; echo "status $?"; done 2>&1 | FileCheck %s

#include "cases.h"

#include <omp.h>
#include <stdio.h>

enum { N = 1024 };
static double field[N];

static void host_reads_mapping(void) {
  double *cells = field;
  // CHECK: tomte: check: error: the host touches device memory: byte 24 of `cells[0:N]`
  // CHECK-NEXT: the access is at check_any_device.c:[[# @LINE + 4]]
  // CHECK: `cells[0:N]` (8192 bytes on device 0) was mapped at check_any_device.c:[[# @LINE + 2]]
  // CHECK: status 70
#pragma omp target data map(cells[0 : N]) use_device_ptr(cells)
  printf("%f\n", cells[3]);
}

static void freed_twice(void) {
  void *buffer = omp_target_alloc(N, 0);
  // CHECK: error: a double free of memory from omp_target_alloc
  // CHECK-NEXT: omp_target_free is called at check_any_device.c:[[# @LINE + 4]]
  // CHECK: it was freed at check_any_device.c:[[# @LINE + 2]]
  // CHECK: status 70
  omp_target_free(buffer, 0);
  omp_target_free(buffer, 0);
}

static void left_mapped(void) {
  int tidy = 0;
  // CHECK: error: 1 mapping is left at exit
  // CHECK-NEXT: `field` (8192 bytes on device 0) was mapped at check_any_device.c:[[# @LINE + 2]]
  // CHECK: status 70
#pragma omp target enter data map(to : field, tidy)
#pragma omp target exit data map(release : tidy)
}

MAIN_OF_CASES(CASE(host_reads_mapping), CASE(freed_twice), CASE(left_mapped))
