// A library offloads from its constructor, while the thread that opens it holds the dynamic
// loader's lock. The variable WHO says which thread meets the region. The mocks open their twins
// with dlopen.
// UNSUPPORTED: mock, sanitizer
// RUN: %compile -DLIB -shared -fPIC -o %t.so
// RUN: clang-22 -D_GNU_SOURCE -I%root/test/support %s -o %t
// RUN: for who in loader helper warm_helper team routine; do \
// RUN:   env WHO=$who TOMTE_HOST_DEVICES=2 %run %t.so || exit; done
#include "check.h"

#include <dlfcn.h>
#include <string.h>

#ifdef LIB
#include <omp.h>

int result;
int on_device = 1;
#pragma omp declare target(on_device)

static int region(void) {
  int one = 0;
#pragma omp target map(from : one) device(omp_get_num_devices() - 1)
  one = on_device * !omp_is_initial_device();
  return one;
}

__attribute__((constructor)) static void construct(void) {
  const char *who = getenv("WHO");
  int one = 0;
  if (strstr(who, "warm") || strcmp(who, "loader") == 0)
    one = region();
  if (strstr(who, "helper")) {
#pragma omp target nowait map(from : one)
    one = on_device;
#pragma omp taskwait
  } else if (strcmp(who, "loader") != 0) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
      one = strcmp(who, "team") == 0 ? region() : omp_target_is_present(&on_device, 0);
  }
  result = one;
}

#else

int main(int argc, char **argv) {
  void *library = dlopen(argv[argc - 1], RTLD_NOW);
  CHECK(library);
  CHECK_EQUAL(*(int *)dlsym(library, "result"), 1);
}

#endif
