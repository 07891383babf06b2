// Loading and unloading a library that uses OpenMP does not pin the caller, even with binding on,
// and a second load sees every processor.
// RUN: %compile -DLIBRARY -shared -fPIC -o %t.so
// RUN: %compile -fno-openmp
// RUN: %run %t.so
// RUN: env OMP_PROC_BIND=TRUE %run %t.so
// RUN: env OMP_PLACES=threads OMP_PROC_BIND=spread %run %t.so
#ifdef LIBRARY
#include <omp.h>

int processors_seen_by_a_team(void) {
  int processors = 0;
#pragma omp parallel
#pragma omp single
  processors = omp_get_num_procs();
  return processors;
}
#else
#include "check.h"
#include <dlfcn.h>
#include <sched.h>

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  cpu_set_t before;
  cpu_set_t after;
  sched_getaffinity(0, sizeof before, &before);
  void *library = dlopen(argv[1], RTLD_NOW);
  CHECK(library && dlclose(library) == 0);
  sched_getaffinity(0, sizeof after, &after);
  CHECK(CPU_EQUAL(&before, &after));

  library = dlopen(argv[1], RTLD_NOW);
  CHECK(library);
  CHECK_EQUAL(((int (*)(void))dlsym(library, "processors_seen_by_a_team"))(), CPU_COUNT(&before));
}
#endif
