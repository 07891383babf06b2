// A fault's message names the kernel of the library that is open now, and not that of one which has
// been closed, although the two kernels' records may have had the same addresses.
// RUN: %compile -DLIBRARY=1 -shared -fPIC -o %t.1.so
// RUN: %compile -DLIBRARY=2 -shared -fPIC -o %t.2.so
// RUN: %clang %s %build/test/cuda/libcuda.so -lomptarget -o %t
// RUN: env CUDA_MOCK_GPUS=sm_90:no-memory-operations CUDA_MOCK_FAULT=memory:9 \
// RUN:   not %run %t.1.so %t.2.so 2>&1 | FileCheck %s
#if LIBRARY == 1
void run_region(void) {
#pragma omp target
  {
  }
}
#elif LIBRARY == 2
// Has this library loaded at another address.
char padding[1 << 20];

void run_region(void) {
  // CHECK: fault_after_dlclose.c:[[#@LINE+1]]:1: device 0 {{.*}} has failed
#pragma omp target
  {
  }
}
#else
#include "check.h"

#include <dlfcn.h>

int main(int count, char **arguments) {
  for (int round = 1; round <= 9; round++) {
    void *library = dlopen(arguments[round < 9 ? count - 2 : count - 1], RTLD_NOW);
    CHECK(library);
    ((void (*)(void))dlsym(library, "run_region"))();
    CHECK(!dlclose(library));
  }
}
#endif
