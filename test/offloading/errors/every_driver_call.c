// Each call to the driver fails in turn. Every run must give the right result or one error that
// names the cause. With a handler, no run may hang or crash.
// REQUIRES: late-device
// RUN: %compile
// RUN: for n in $(seq 500); do \
// RUN:   status=0; env LATE_FAILED_CALL=$n %run > out 2>&1 || status=$?; \
// RUN:   grep -q 'failing a call' out || break; \
// RUN:   test $status = 0 || { test $status = 1 && test $(grep -c 'tomte: error' out) = 1 && \
// RUN:     grep -q 'tomte: error.*told to fail' out; } || { cat out; exit 1; }; \
// RUN:   status=0; env LATE_FAILED_CALL=$n %run handle > out 2>&1 || status=$?; \
// RUN:   test $status -le 1 || { cat out; exit 1; }; \
// RUN: done; test $n -gt 30 && test $n -lt 500 && test $status = 0
#include "check.h"

#include <omp.h>
#include <tomte.h>

enum { LARGE = 600000 };

static int large[LARGE];
int declared = 1;
#pragma omp declare target(declared)

static void ignore(const char *message, void *unused) { (void)message, (void)unused; }

int main(int argc, char **argv) {
  int handles = argv[argc - 1] != argv[0], x = 0, left = 0, right = 0;
  if (handles)
    tomte_set_error_handler(ignore, NULL);
#pragma omp target data map(large)
  {
#pragma omp target nowait map(x) depend(out : x)
    x = declared;
#pragma omp target nowait map(to : x) map(left) depend(in : x) depend(out : left)
    left = x + 1;
#pragma omp target nowait map(to : x) map(right) depend(in : x) depend(out : right)
    right = x + 2;
#pragma omp target nowait map(to : left, right) depend(in : left, right) depend(out : x)
    declared = large[LARGE - 1] = left * right;
#pragma omp target update nowait from(declared) depend(in : x)
#pragma omp taskwait
  }
  CHECK(handles || (declared == 6 && large[LARGE - 1] == 6 && !omp_target_is_present(&x, 0)));
}
