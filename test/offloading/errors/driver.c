// What a driver can do wrong: run short of memory, refuse a launch, or fault in a chain.
// REQUIRES: late-device
// RUN: %compile
// RUN: env LATE_MEMORY=50000000 %run memory
// RUN: env LATE_REFUSED_LAUNCH=3 %run chain 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: env LATE_FAULTY_LAUNCH=3 not %run chain 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: env LATE_FAULTY_LAUNCH=3 LIBOMP_USE_HIDDEN_HELPER_TASK=0 not %run chain 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT
// RUN: env LATE_FAULTY_LAUNCH=2 not %run fork_and_join 2>&1 | FileCheck %s --check-prefix=MIDDLE
#include "check.h"

#include <string.h>
#include <tomte.h>

// Each size fits only once the cache and the regions in flight have given their memory back.
static void grow(void) {
  unsigned char *data = malloc(48 << 20);
  for (int size = 1 << 10; size <= 48 << 20; size += size / 2) {
    int seen = 0;
#pragma omp target nowait map(alloc : data[ : size]) map(from : seen)
    seen = data[size - 1] = 1;
#pragma omp taskwait
    CHECK(seen);
  }
  for (int i = 0; i < 8; i++) {
#pragma omp target nowait map(alloc : data[ : 30 << 20]) depend(inout : data[0])
    data[0] = 1;
  }
#pragma omp taskwait
  free(data);
}

static void print_error(const char *message, void *unused) {
  (void)unused;
  fprintf(stderr, "caught %s\n", message);
}

static void chain(void) {
  int x = 0;
  tomte_set_error_handler(print_error, NULL);
  for (int i = 0; i < 6; i++) {
    // REFUSED: caught {{.*}}driver.c:[[#@LINE+2]]:{{.*}} device 0 refused to launch {{.*}} told to refuse it
    // FAULT: driver.c:[[#@LINE+1]]:{{.*}} device 0 (late device) has failed: the late device was told to fault
#pragma omp target nowait map(x) depend(inout : x)
    x++;
  }
#pragma omp taskwait
  // REFUSED-NEXT: 5 regions ran
  // FAULT-NOT: regions ran
  printf("%d regions ran\n", x);
}

// The kernel before the fault has finished, and those after it, on any queue, have not begun.
static void fork_and_join(void) {
  static int x, parts[3];
#pragma omp target enter data map(to : x, parts)
#pragma omp target nowait map(x) depend(inout : x)
  x = 1;
  // MIDDLE: driver.c:[[#@LINE+1]]:{{.*}} it was running {{[a-z_0-9]*}}_l[[#@LINE+1]] ({{[^ ]*}}){{$}}
#pragma omp target nowait map(x) depend(inout : x)
  x++;
  for (int i = 0; i < 3; i++) {
#pragma omp target nowait map(x) depend(in : x)
    parts[i] = x;
  }
#pragma omp taskwait
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  if (strcmp(argv[1], "memory") == 0)
    grow();
  else if (strcmp(argv[1], "chain") == 0)
    chain();
  else
    fork_and_join();
}
