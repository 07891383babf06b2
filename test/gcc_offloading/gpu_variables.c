// A GPU has its own copy of a `declare target` variable, and only a pointer for a `link` variable.
// The mock of libcuda has the image's variables, although it runs no kernel of gcc's.
// REQUIRES: has-cuda-mock
// RUN: %compile
// RUN: env LD_LIBRARY_PATH=%build/test/cuda LIBOMPTARGET_INFO=8 %t 2>&1 | FileCheck %s
// CHECK: mapped {{.*}} device 0x[[#%x,SECTION:]], 20 bytes
// CHECK-NEXT: set the pointer at {{.*}} in linked$linkptr to 0x[[#%x,SECTION - 40]]
#include "check.h"

#include <omp.h>

int counter, linked[100];
#pragma omp declare target(counter)
#pragma omp declare target link(linked)

int main(void) {
  counter = 1;
#pragma omp target update to(counter)
  counter = 2;
#pragma omp target update from(counter)
  CHECK(counter == 1 && omp_get_mapped_ptr(&counter, 0) != &counter);
  CHECK(!omp_target_is_present(linked, 0));
#pragma omp target map(alloc : linked[10 : 5])
  linked[10] = counter;
}
