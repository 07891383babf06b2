// An image with the client of LLVM's C library for GPUs gets a warning, and still runs. One that
// only defines it, as all do that hold LLVM's GPU runtime, gets none.
// REQUIRES: cuda-mock
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s
// CHECK: warning: {{.*}} uses LLVM's C library for GPUs
// RUN: %compile -DUNUSED -fno-offload-lto
// RUN: %run 2>&1 | count 0
#include "check.h"

int __llvm_rpc_client;
#pragma omp declare target(__llvm_rpc_client)

int main(void) {
  int value = 1;
#pragma omp target map(value)
#ifdef UNUSED
  value++;
#else
  value += ++__llvm_rpc_client;
#endif
  CHECK_EQUAL(value, 2);
}
