// A libgomp that comes with a Python wheel binds the main thread as it loads. Tomte still has all
// the CPUs, unless the program has narrowed the mask itself.
// REQUIRES: gcc
// UNSUPPORTED: emulated
// RUN: %compile
// RUN: cp "$(gcc -print-file-name=libgomp.so.1)" libgomp-wheel.so.1
// RUN: env OMP_PROC_BIND=true %run
// RUN: env OMP_PLACES=threads %run narrowed
#include "check.h"

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>

int main(int argc, char **argv) {
  cpu_set_t cpus;
  CHECK_EQUAL(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  CHECK(dlopen("./libgomp-wheel.so.1", RTLD_NOW));
  if (argc > 1) {
    // Leaves only the last CPU, which is not libgomp's first place unless it is the only one.
    for (int cpu = 0; CPU_COUNT(&cpus) > 1; cpu++)
      CPU_CLR(cpu, &cpus);
    CHECK_EQUAL(sched_setaffinity(0, sizeof cpus, &cpus), 0);
  }
  CHECK_EQUAL(omp_get_num_procs(), CPU_COUNT(&cpus));
  int in_places = 0;
  for (int place = 0; place < omp_get_num_places(); place++)
    in_places += omp_get_place_num_procs(place);
  CHECK_EQUAL(in_places, CPU_COUNT(&cpus));
}
