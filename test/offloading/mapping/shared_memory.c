// Under unified_shared_memory a device uses the host's storage, unless a map says `close`.
// UNSUPPORTED: gpu
// RUN: %compile
// RUN: %run
#include "check.h"

#pragma omp requires unified_shared_memory

int declared = 1;
#pragma omp declare target(declared)

int main(void) {
  int x = 1, *p = &x, *seen;
  declared = 5;
#pragma omp target map(to : x) map(from : seen)
  {
    x += declared++;
    seen = &x;
  }
  CHECK(x == 6 && seen == &x && declared == 6);

  for (int i = 0; i < 20; i++) {
#pragma omp target nowait map(close, tofrom : x) map(from : seen) depend(inout : x)
    seen = &x, x++;
#pragma omp target nowait is_device_ptr(p) depend(inout : x)
    ++*p;
  }
#pragma omp taskwait
  CHECK(x == 46 && seen != &x);
}
