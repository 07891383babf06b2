// Stale data is listed, and correct programs that resemble it get neither a note nor a diagnosis.
// REQUIRES: host-device || nvptx || cuda-mock
// UNSUPPORTED: sanitizer, !clang-22
// NO-VALGRIND: valgrind refuses the address range in which device memory is guarded
// RUN: %compile -O0 -g
// RUN: %build/bin/tomte check %run forgets_update 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: %if host-device %{ %build/bin/tomte check %run drops_results 2>&1 | \
// RUN:   FileCheck %s --check-prefix=DROPPED %}
// RUN: %build/bin/tomte check %run correct 2>&1 | count 0

#include "cases.h"
#include "check.h"

#include <omp.h>

enum { N = 4096 };
static double field[N], next[N];

static double sum_of(const double *cells) {
  double sum = 0;
#line 100
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : cells[0 : N])
  for (int i = 0; i < N; i++)
    sum += cells[i];
  return sum;
}

// Sending another part does not hide it.
static void forgets_update(void) {
#line 200
#pragma omp target data map(to : field)
  {
    sum_of(field);
    field[0] = field[1000] = 1;
#pragma omp target update to(field[0 : 1])
    CHECK(sum_of(field) == 1);
  }
}
// OLD: note: stale data: the kernel at check_stale.c:100 was given an old copy of `field`,
// OLD-SAME: mapped at check_stale.c:200
// OLD-NEXT: the host had changed it near byte 7936
// OLD-NOT: note

static void drops_results(void) {
  double sum = 0;
#line 300
#pragma omp target teams distribute parallel for map(to : field) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += field[i] = i;
#line 400
#pragma omp target enter data map(alloc : next)
#pragma omp target
  next[0] = sum;
#pragma omp target exit data map(release : next)
}
// DROPPED: results were dropped at check_stale.c:300, from `field`
// DROPPED: results were dropped at check_stale.c:403, from `next`, mapped at check_stale.c:400
// DROPPED-NEXT: the last to get it was at check_stale.c:401

static void step(const double *from, double *to) {
#pragma omp target teams distribute parallel for map(to : from[0 : N]) map(from : to[0 : N])
  for (int i = 0; i < N; i++)
    to[i] = from[i] + 1;
}

static void alternates_two_arrays(void) {
#pragma omp target data map(tofrom : field) map(to : next)
  for (int round = 0; round < 4; round++) {
    step(field, next);
    step(next, field);
#pragma omp target update from(field[100 : 10])
    field[0]++;
#pragma omp target update to(field[0 : 1])
  }
}

static void uses_scratch(void) {
#pragma omp target map(alloc : next) map(from : field)
  for (int i = 0; i < N; i++)
    field[i] = next[i] = i;
}

static void overlaps_host_and_device(void) {
#pragma omp target data map(to : field) map(from : next)
  {
#pragma omp target nowait depend(out : next)
    next[0] = field[0];
    field[0]++;
#pragma omp target update from(field) nowait depend(in : next)
#pragma omp taskwait
    step(field, next);
  }
}

// The kernel's pointer is a slice's device address less `first` elements, which may be anywhere.
static void maps_slices(void) {
  enum { CELLS = 1000000, SLICE = CELLS / 4 };
  double *cells = calloc(CELLS, sizeof *cells);
  for (long first = CELLS - SLICE; first >= 0; first -= SLICE) {
#pragma omp target teams distribute parallel for map(tofrom : cells[first : SLICE])
    for (long i = first; i < first + SLICE; i++)
      cells[i] += 1;
  }
  CHECK(cells[0] == 1 && cells[CELLS - 1] == 1);
  free(cells);
}

static void attaches_later(void) {
  static struct {
    double *cells;
  } grid;
#pragma omp target data map(to : grid)
  {
    grid.cells = field;
#pragma omp target map(grid.cells[0 : N])
    grid.cells[0]++;
  }
}

static void copies_through_address(void) {
#pragma omp target data map(to : field)
  {
    next[5] = field[5] = -1;
    CHECK(!omp_target_memcpy(omp_get_mapped_ptr(field, 0), next, sizeof next, 0, 0, 0,
                             omp_get_initial_device()));
    sum_of(field);
  }
}

static void correct(void) {
  uses_scratch();
  maps_slices();
  alternates_two_arrays();
  overlaps_host_and_device();
  attaches_later();
  copies_through_address();
}

MAIN_OF_CASES(CASE(forgets_update), CASE(drops_results), CASE(correct))
