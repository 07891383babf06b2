// Memory from an allocator goes back once, to that allocator.
// UNSUPPORTED: sanitizer, emulated
// RUN: %compile -O0 -w
// RUN: set +x; for name in twice to_libc from_libc other_allocator in_region; do \
// RUN:   %build/bin/tomte check %run $name; echo "status $?"; done 2>&1 | FileCheck %s
// RUN: %if gcc && !valgrind %{ %compile -O0 -w -fsanitize=address %}
// RUN: %if gcc && !valgrind %{ not %build/bin/tomte check %run twice 2>&1 | \
// RUN:   grep 'omp_free is called at check_frees.c' %}

#include "cases.h"

#include <omp.h>

// NOLINTBEGIN(clang-analyzer-unix.*)
static void twice(void) {
  // CHECK: tomte: check: error: a double free of memory from omp_alloc
  // CHECK-NEXT: omp_free is called at check_frees.c:[[# @LINE + 7]]
  // CHECK-NEXT: | omp_free(weights, omp_null_allocator);
  // CHECK-NEXT: (40 bytes) was allocated at check_frees.c:[[# @LINE + 3]]
  // CHECK: it was freed at check_frees.c:[[# @LINE + 3]]
  // CHECK: status 70
  void *weights = omp_alloc(40, omp_default_mem_alloc);
  omp_free(weights, omp_default_mem_alloc);
  omp_free(weights, omp_null_allocator);
}

// CHECK: error: a mismatched free: free is given memory from omp_alloc
// CHECK-NEXT: free is called at check_frees.c:[[# @LINE + 2]]
// CHECK: status 70
static void to_libc(void) { free(omp_alloc(40, omp_default_mem_alloc)); }

// CHECK: error: a mismatched free: omp_free is given 0x{{.*}}, which no OpenMP routine has allocated
// CHECK: status 70
static void from_libc(void) { omp_free(malloc(40), omp_default_mem_alloc); }

static void other_allocator(void) {
  // CHECK: error: a mismatched free: omp_free names another allocator
  // CHECK: status 70
  omp_free(omp_alloc(40, omp_default_mem_alloc), omp_high_bw_mem_alloc);
}
// NOLINTEND(clang-analyzer-unix.*)

static void in_region(void) {
  omp_free(omp_alloc(8, omp_default_mem_alloc), omp_default_mem_alloc);
  // CHECK-NEXT: tomte: check: note: inside the parallel region at check_frees.c:{{49|5[01]}}
  // CHECK-NEXT: 3 allocations at check_frees.c:[[# @LINE + 5]]
  // CHECK-NEXT: 3 frees at check_frees.c:[[# @LINE + 5]]
  // CHECK-NEXT: status 0
#pragma omp parallel num_threads(3)
  {
    void *scratch = omp_alloc(8, omp_default_mem_alloc);
    omp_free(scratch, omp_default_mem_alloc);
  }
}

MAIN_OF_CASES(CASE(twice), CASE(to_libc), CASE(from_libc), CASE(other_allocator), CASE(in_region))
