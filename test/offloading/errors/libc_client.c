// An image with the client of LLVM's C library for GPUs gets a warning, and still runs.
// REQUIRES: cuda-mock
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s
// CHECK: warning: {{.*}} uses LLVM's C library for GPUs
#include "check.h"

int __llvm_rpc_client;
#pragma omp declare target(__llvm_rpc_client)

int main(void) {
  int value = 1;
#pragma omp target map(value)
  value += ++__llvm_rpc_client;
  CHECK_EQUAL(value, 2);
}
