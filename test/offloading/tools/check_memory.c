// Each wrong use of device memory gets its diagnosis on the host device, where it would pass.
// REQUIRES: host-device
// UNSUPPORTED: sanitizer, !clang-22
// NO-VALGRIND: it misuses memory on purpose
// RUN: %compile -O0 -g -w
// RUN: set +x; for name in host_writes_allocation unmapped_pointer shallow_copy short_section \
// RUN:   one_past_end after_unmap wrong_device freed_by_libc in_region lawful own_crash; do \
// RUN:   env TOMTE_HOST_DEVICES=2 %build/bin/tomte check %run $name; echo "status $?"; done 2>&1 | \
// RUN:   FileCheck %s

#include "cases.h"
#include "check.h"

#include <omp.h>

enum { N = 1024 };
static double field[N];

// NOLINTBEGIN(clang-analyzer-*)
static void host_writes_allocation(void) {
  // CHECK: error: the host touches device memory: byte 0 of memory from omp_target_alloc
  // CHECK-NEXT: the access is at check_memory.c:[[# @LINE + 5]]
  // CHECK: was allocated at check_memory.c:[[# @LINE + 3]]
  // CHECK-NEXT: | char *buffer
  // CHECK: status 70
  char *buffer = omp_target_alloc(N, 0);
  strcpy(buffer, getenv("PATH"));
}

static void unmapped_pointer(void) {
  double *input = calloc(N, sizeof *input);
  // CHECK: error: a kernel touches unmapped memory through `input`
  // CHECK-NEXT: the access is at check_memory.c:[[# @LINE + 5]]
  // CHECK: for the kernel at check_memory.c:[[# @LINE + 2]]
  // CHECK: status 70
#pragma omp target teams distribute parallel for map(field)
  for (int i = 0; i < N; i++)
    field[i] = input[i];
}

static void shallow_copy(void) {
  struct {
    long size;
    double *values;
  } vector = {N, field};
  // CHECK: error: a kernel touches unmapped memory through the pointer at byte 8 of `vector`
  // CHECK-NEXT: the access is at check_memory.c:[[# @LINE + 4]]
  // CHECK: the pointer holds the host address 0x{{.*}}, in `field`
  // CHECK: status 70
#pragma omp target map(vector)
  vector.values[1] = 1;
}

static void short_section(void) {
  double *cells = field;
  // CHECK: error: a kernel touches unmapped memory: 0 bytes past the end of `cells[0:N / 2]`
  // CHECK-NEXT: the access is at check_memory.c:[[# @LINE + 4]]
  // CHECK: status 70
#pragma omp target map(cells[0 : N / 2])
  for (int i = 0; i < N; i++)
    cells[0] += cells[i];
}

static void one_past_end(void) {
  double *cells = field;
  // CHECK: error: a kernel touches unmapped memory: it has written 0 bytes past the end of `cells[0:5]`
  // CHECK: status 70
#pragma omp target map(cells[0 : 5])
  cells[5] = 1;
}

static void after_unmap(void) {
#pragma omp target enter data map(to : field)
  double *stale = omp_get_mapped_ptr(field, 0);
#pragma omp target exit data map(delete : field)
  // CHECK: error: a kernel touches unmapped memory: byte 8 of `field`
  // CHECK: it was unmapped at check_memory.c:[[# @LINE - 2]]
  // CHECK: status 70
#pragma omp target is_device_ptr(stale)
  stale[1] = 1;
}

// CHECK: error: a mismatched free: omp_target_free names device 1
// CHECK: (1024 bytes on device 0) was allocated
// CHECK: status 70
static void wrong_device(void) { omp_target_free(omp_target_alloc(N, 0), 1); }

// CHECK: error: a mismatched free: free is given memory from omp_target_alloc
// CHECK: status 70
static void freed_by_libc(void) { free(omp_target_alloc(N, 0)); }

static void in_region(void) {
  // CHECK-NEXT: note: inside the parallel region at check_memory.c:[[# @LINE + 5]]
  // CHECK-NEXT: 2 allocations at check_memory.c:[[# @LINE + 6]]
  // CHECK-NEXT: 2 device waits at check_memory.c:[[# @LINE + 6]]
  // CHECK-NEXT: 2 frees at check_memory.c:[[# @LINE + 7]]
  // CHECK-NEXT: status 0
#pragma omp parallel num_threads(2)
  {
    int *scratch = omp_target_alloc(N, 0);
#pragma omp target is_device_ptr(scratch)
    *scratch = 1;
    omp_target_free(scratch, 0);
  }
}

// A host address may pass through a kernel, and a kernel may keep memory of its own.
static void lawful(void) {
  double *loose = field;
  double *copy = NULL;
  int *kept = NULL;
  // CHECK-NEXT: printed once
  // CHECK-NEXT: status 0
#pragma omp target map(from : copy, kept)
  {
    copy = loose;
    kept = malloc(sizeof *kept);
    printf("printed once\n");
    fflush(NULL);
  }
#pragma omp target map(to : kept)
  {
    *kept = 1;
    free(kept);
  }
  CHECK(copy == field);
}

static void own_crash(void) {
#pragma omp target map(field)
  field[0] = 1;
  // CHECK-NOT: error
  // CHECK: status 139
  *(volatile int *)8 = 1;
}
// NOLINTEND(clang-analyzer-*)

MAIN_OF_CASES(CASE(host_writes_allocation), CASE(unmapped_pointer), CASE(shallow_copy),
              CASE(short_section), CASE(one_past_end), CASE(after_unmap), CASE(wrong_device),
              CASE(freed_by_libc), CASE(in_region), CASE(lawful), CASE(own_crash))
