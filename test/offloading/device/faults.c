// A fatal error in a kernel ends the program with one message that names the cause.
// REQUIRES: gpu
// RUN: %compile
// RUN: not %run assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not %run error 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: env LIBOMPTARGET_HEAP_SIZE=4096 not %run heap 2>&1 | FileCheck %s --check-prefix=HEAP
#include <assert.h>
#include <omp.h>
#include <string.h>

// A few lanes of each warp pass, and carry on while the others report.
static void fail_assertion(int limit) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 100000; i++)
    assert(i % 32 < limit);
  // ASSERT: faults.c:[[@LINE-1]]: {{.*}}fail_assertion{{.*}}: Assertion `i % 32 < limit' failed.
  // ASSERT-NOT: Assertion
}

static void raise_error(void) {
#pragma omp target parallel
  {
#pragma omp error at(execution) message("100% wrong")
    // ERROR: faults.c:[[@LINE-1]]: error directive: 100% wrong
  }
}

static void exhaust_heap(void) {
#pragma omp target
  {
    omp_set_num_threads(2);
#pragma omp parallel
    assert(omp_get_num_threads() == 2);
  }
  // HEAP: the device heap has no room for {{[0-9]+}} bytes; raise LIBOMPTARGET_HEAP_SIZE
}

int main(int argc, char **argv) {
  if (strcmp(argv[1], "assert") == 0)
    fail_assertion(argc);
  else if (strcmp(argv[1], "error") == 0)
    raise_error();
  else
    exhaust_heap();
}
