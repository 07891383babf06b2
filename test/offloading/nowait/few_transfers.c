// What reaches the driver: small maps travel together, a strided section is one call, and a chain
// on one block goes on with the device's copy while the first region is still running.
// REQUIRES: late-device
// RUN: %compile
// RUN: env LATE_LOG=1 %run 2>&1 | FileCheck %s --match-full-lines
#include "check.h"

#include <omp.h>

static _Alignas(256) int a[256], b[256], c[256], d[256], table[4096];

static void chain(int *gate, int open) {
  for (int i = 0; i < 3; i++) {
#pragma omp target nowait map(c) depend(inout : c) is_device_ptr(gate)
    {
      while (__atomic_load_n(gate, __ATOMIC_ACQUIRE) < open)
        ;
      c[0]++;
    }
  }
  __atomic_store_n(gate, open, __ATOMIC_RELEASE);
#pragma omp taskwait
}

int main(void) {
  // CHECK: late: copy to the device, 1 x 3072 bytes
  // CHECK-NEXT: late: launch
  // CHECK-NEXT: late: copy to the host, 1 x 2048 bytes
#pragma omp target map(from : d) map(to : a) map(c) map(to : b)
  d[0] = c[0] = a[0] + b[0];

  // CHECK-NEXT: late: copy to the device, 8 x 4 bytes
#pragma omp target data map(alloc : table)
  {
#pragma omp target update to(table[0 : 8 : 500])
  }

  int *gate = llvm_omp_target_alloc_host(sizeof *gate, 0);
  *gate = 0;
  chain(gate, 0);
  // CHECK: chain
  // CHECK-NEXT: late: copy to the device, 1 x 1024 bytes
  // CHECK-NOT: late: copy to the device, {{.*}}
  fputs("chain\n", stderr);
  chain(gate, 1);
  CHECK_EQUAL(c[0], 6);
}
