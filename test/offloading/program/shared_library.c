// A library with offloaded code comes and goes, and starts afresh each time. In the end it is
// left open, which needs no warning at exit.
// TSan takes over atexit, and no longer runs a library's handlers as it is closed.
// UNSUPPORTED: tsan
// RUN: %compile -DLIB -shared -fPIC -o %t.so
// RUN: %compile
// RUN: %run %t.so 2>&1 | not grep warning
#include "check.h"

#include <dlfcn.h>
#include <omp.h>

#ifdef LIB

int calls = 100;
#pragma omp declare target(calls)

int count(int *left_mapped) {
  int result;
#pragma omp target enter data map(to : left_mapped[ : 1])
#pragma omp target nowait map(from : result)
  result = ++calls;
#pragma omp taskwait
  return result;
}

#else

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  int rounds = 0;
  while (rounds < 5) {
    void *library = dlopen(argv[1], RTLD_NOW);
    CHECK(library);
    int (*count)(int *) = (int (*)(int *))dlsym(library, "count");
    void *calls = dlsym(library, "calls");
    CHECK_EQUAL(count(&rounds), 101);
    CHECK_EQUAL(count(&rounds), 102);
    CHECK(omp_target_is_present(calls, 0));
    CHECK_EQUAL(dlclose(library), 0);
    CHECK(!omp_target_is_present(calls, 0));
    ompx_dump_mapping_tables();
#pragma omp target map(always, tofrom : rounds)
    rounds++;
  }
  CHECK_EQUAL(((int (*)(int *))dlsym(dlopen(argv[1], RTLD_NOW), "count"))(&rounds), 101);
}

#endif
