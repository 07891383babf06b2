// A kernel that faults, and an image for another GPU, each give one message with the line.
// REQUIRES: nvptx
// RUN: %compile
// RUN: not %run fault 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: %compile --no-offload-arch=all --offload-arch=sm_75
// RUN: not %run 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: env -u OMP_TARGET_OFFLOAD %run 2>&1 | FileCheck %s --check-prefixes=OTHER,HOST
#include <stdio.h>

int main(int argc, char **argv) {
  int x = 0, *nowhere = (int *)8, faults = argv[argc - 1] != argv[0];
  // FAULT: gpu.c:[[#@LINE+2]]:{{.*}} device 0 ({{.*}}) has failed: {{.*}}CUDA_ERROR_ILLEGAL_ADDRESS
  // OTHER: gpu.c:[[#@LINE+1]]:{{.*}} cannot run this program: it was built for sm_75, and needs --offload-arch=sm_
#pragma omp target map(x) is_device_ptr(nowhere)
  x = faults ? *nowhere : 1;
  // FAULT-NOT: x is
  // HOST-NEXT: x is 1
  printf("x is %d\n", x);
}
