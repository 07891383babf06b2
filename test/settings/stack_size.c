// A worker's stack has about the MiB of the argument, and 24 of them can be used.
// RUN: %compile
// RUN: env OMP_STACKSIZE='1 g' %run 1024
// RUN: env OMP_STACKSIZE=400m %run 400
// RUN: env OMP_STACKSIZE=65536 %run 64
// RUN: env OMP_STACKSIZE=67108864B %run 64
// RUN: env GOMP_STACKSIZE=65536 %run 64
// RUN: env KMP_STACKSIZE=' 64 MB ' %run 64
// RUN: %run 48 by-routine
#include "check.h"
#include <omp.h>
#include <pthread.h>

__attribute__((noinline)) static int touch(void) {
  volatile char big[24 << 20];
  for (int i = sizeof big - 1; i >= 0; i -= 4096)
    big[i] = 1;
  return big[sizeof big - 1];
}

int main(int argc, char **argv) {
  size_t want = (size_t)atoi(argv[1]) << 20;
  if (argc > 2)
    kmp_set_stacksize_s(want);
  CHECK_EQUAL(kmp_get_stacksize_s(), want);
  size_t size = 0;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    pthread_attr_t attributes;
    CHECK_EQUAL(pthread_getattr_np(pthread_self(), &attributes), 0);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    CHECK(touch());
  }
  CHECK(size + 65536 >= want && size < 2 * want);
}
