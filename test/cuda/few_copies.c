// Many pieces travel in one copy, and so does a series of updates from the device, but only while
// that cannot give the program stale values.
// RUN: %compile
// RUN: for case in series changed_by_kernel changed_by_update changed_by_other_thread \
// RUN:   beside_deferred_region unmapped shorter large exposed pieces; do %run $case || exit; done
// RUN: env TOMTE_RUN_AHEAD=0 %run switched_off

// The profile leaves a series in one copy, and counts each of its updates.
// RUN: %build/bin/tomte profile --json -o profile.json %run series
// RUN: python3 -c 'import json; rows = json.load(open("profile.json"))["processes"][0]["rows"]; \
// RUN:   assert [r["count"] for r in rows if r["construct"] == "copy to host"] == [3 * (4 + 16 + 17)], rows'
#include "cases.h"
#include "check.h"
#include "cuda_mock.h"

#include <omp.h>
#include <pthread.h>

enum { SIDES = 20, SMALL = 100, LARGEST_MERGED = 8192 };

static int *edges[SIDES], length, expected[SIDES];

static void start(int edge_length) {
  length = edge_length;
  for (int side = 0; side < SIDES; side++) {
    int *edge = edges[side] = calloc(length, sizeof *edge);
#pragma omp target enter data map(to : edge[ : length])
  }
}

static void bump(int side) {
  int *edge = edges[side];
#pragma omp target
  edge[0]++, edge[length - 1]++;
  expected[side]++;
}

// Until an update names it, the host's copy stays as it is.
static void fetch(int side) {
  int *edge = edges[side];
  CHECK_EQUAL(edge[0], 0);
#pragma omp target update from(edge[ : length])
  CHECK(edge[0] == expected[side] && edge[length - 1] == expected[side]);
  edge[0] = edge[length - 1] = 0;
}

// Returns how many copies the last of a few steps took.
static int steps(int sides) {
  int before = 0;
  for (int step = 0; step < 3; step++) {
    for (int side = 0; side < sides; side++)
      bump(side);
    before = cuda_mock_counts().host_copies;
    for (int side = 0; side < sides; side++)
      fetch(side);
  }
  return cuda_mock_counts().host_copies - before;
}

static void series(void) {
  start(SMALL);
  CHECK_EQUAL(steps(4), 1);
  CHECK_EQUAL(steps(16), 1);
  CHECK_EQUAL(steps(17), 2);
}

// Leaves a snapshot that has sides 1 to 3.
static void begin_series(void) {
  start(SMALL);
  CHECK_EQUAL(steps(4), 1);
  bump(0);
  fetch(0);
}

static void changed_by_kernel(void) {
  begin_series();
  fetch(1);
  bump(2);
  fetch(2);
}

static void changed_by_update(void) {
  begin_series();
  int *edge = edges[1];
#pragma omp target update to(edge[ : length])
  expected[1] = 0;
  fetch(1);
}

static void *bump_second(void *unused) {
  bump(1);
  return unused;
}

static void changed_by_other_thread(void) {
  begin_series();
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, bump_second, NULL));
  pthread_join(thread, NULL);
  fetch(1);
}

// The region is submitted before the series begins, and may write after that.
static void beside_deferred_region(void) {
  begin_series();
  int *edge = edges[1];
  for (int round = 0; round < 50; round++) {
    CHECK_EQUAL(steps(4), 1);
#pragma omp target nowait
    edge[0]++, edge[SMALL - 1]++;
    expected[1]++;
    fetch(0);
#pragma omp taskwait
    fetch(1);
  }
}

static void unmapped(void) {
  begin_series();
  int *edge = edges[3];
#pragma omp target exit data map(delete : edge[ : length])
  omp_pause_resource(omp_pause_soft, 0);
  expected[3] = 0;
  fetch(3);
  bump(0);
  fetch(0);
  fetch(3);
}

static void shorter(void) {
  begin_series();
  int *edge = edges[1];
#pragma omp target update from(edge[ : length - 1])
  CHECK(edge[0] == expected[1] && edge[length - 1] == 0);
}

static void large(void) {
  start(LARGEST_MERGED);
  CHECK_EQUAL(steps(4), 1);
  start(LARGEST_MERGED + 1);
  memset(expected, 0, sizeof expected);
  CHECK_EQUAL(steps(4), 4);
}

// The program could now write the device's memory by any means.
static void exposed(void) {
  begin_series();
  CHECK(omp_get_mapped_ptr(edges[1], 0));
  int before = cuda_mock_counts().host_copies;
  fetch(1);
  CHECK_EQUAL(cuda_mock_counts().host_copies - before, 1);
  CHECK_EQUAL(steps(4), 4);
}

static void switched_off(void) {
  start(SMALL);
  CHECK_EQUAL(steps(4), 4);
}

static void pieces(void) {
  start(SMALL);
  int *a = edges[0], *b = edges[1], *c = edges[2], before = cuda_mock_counts().host_copies;
#pragma omp target update to(a[ : length], b[1 : 3], c[2 : 5])
  CHECK_EQUAL(cuda_mock_counts().host_copies - before, 1);
}

MAIN_OF_CASES(CASE(series), CASE(changed_by_kernel), CASE(changed_by_update),
              CASE(changed_by_other_thread), CASE(beside_deferred_region), CASE(unmapped),
              CASE(shorter), CASE(large), CASE(exposed), CASE(switched_off), CASE(pieces))
