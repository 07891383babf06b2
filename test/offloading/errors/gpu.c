// A kernel that faults, and a cubin for another GPU without PTX, each give a message with the line.
// REQUIRES: nvptx
// RUN: %compile
// RUN: not %run fault 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: not %run chain 0 2>&1 | FileCheck %s --check-prefixes=CHAIN,EXACT
// RUN: not %run chain 700 2>&1 | FileCheck %s --check-prefix=CHAIN
// RUN: %compile --no-offload-arch=all -Wno-unused-command-line-argument --offload-arch=sm_75 -fno-offload-lto
// RUN: not %run 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: env -u OMP_TARGET_OFFLOAD %run 2>&1 | FileCheck %s --check-prefixes=OTHER,HOST
#include <stdio.h>
#include <stdlib.h>

// Later regions are submitted, and refused by the driver, before anybody waits.
static void chain(int *nowhere, long faulty_link) {
  int x = 0;
#pragma omp target enter data map(to : x)
  for (long link = 0; link < 100000; link++) {
    // EXACT: error: {{.*}}gpu.c:[[#@LINE+2]]:
    // CHAIN: has failed: {{.*}}CUDA_ERROR_ILLEGAL_ADDRESS{{.*}} it was running {{.*}}_chain_l[[#@LINE+1]] (
#pragma omp target nowait map(x) is_device_ptr(nowhere) depend(inout : x)
    x += link == faulty_link ? *nowhere : 1;
#pragma omp target nowait map(x) depend(inout : x)
    x++;
  }
#pragma omp taskwait
}

int main(int argc, char **argv) {
  int x = 0, *nowhere = (int *)8, faults = argc > 1;
  if (argc > 2)
    chain(nowhere, strtol(argv[2], NULL, 10));
  // FAULT: gpu.c:[[#@LINE+2]]:{{.*}} device 0 ({{.*}}) has failed: {{.*}}CUDA_ERROR_ILLEGAL_ADDRESS
  // OTHER: gpu.c:[[#@LINE+1]]:{{.*}} cannot run this program: it was built for sm_75, and needs --offload-arch=sm_
#pragma omp target map(x) is_device_ptr(nowhere)
  x = faults ? *nowhere : 1;
  // FAULT-NOT: x is
  // HOST-NEXT: x is 1
  printf("x is %d\n", x);
}
