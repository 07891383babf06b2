// A libgomp that comes with a Python wheel binds the main thread as it loads. Tomte still has all
// the CPUs, unless the program has narrowed the mask itself.
// REQUIRES: gcc
// UNSUPPORTED: emulated
// RUN: %compile
// RUN: cp "$(gcc -print-file-name=libgomp.so.1)" libgomp-wheel.so.1
// RUN: env OMP_PROC_BIND=true %run ./libgomp-wheel.so.1
// RUN: env OMP_PLACES=threads %run ./libgomp-wheel.so.1 last
// RUN: env OMP_PLACES=threads %run libc.so.6 first
// Here its constructor runs before Tomte's would.
// RUN: %if !sanitizer %{ env OMP_PROC_BIND=true LD_PRELOAD="%lib/libomp.so.5 ./libgomp-wheel.so.1" \
// RUN:   %run libc.so.6 %}

// Under conda, libgomp.so.1 is a link to LLVM's libomp, which any call would start.
// RUN: gcc -DCONDA -shared -fPIC %s -o libomp-conda.so && ln -s libomp-conda.so libgomp-conda.so.1
// RUN: env OMP_PROC_BIND=true %run ./libgomp-conda.so.1
// RUN: env OMP_PROC_BIND=true %run ./libgomp-conda.so.1 first
// A second runtime would start the tool again, which splits a profile and makes fork hang.
// RUN: %if !sanitizer %{ env OMP_PLACES=cores %build/bin/tomte check %run ./libgomp-conda.so.1 %}
// RUN: %if !sanitizer %{ env OMP_PLACES=cores %build/bin/tomte profile -o profile \
// RUN:   %run ./libgomp-conda.so.1 && grep -c '^Profile of' profile | grep -x 1 %}
#ifdef CONDA
#include <stdlib.h>

void omp_get_num_places(void) { abort(); }
void omp_get_place_num_procs(void) { abort(); }
void omp_get_place_proc_ids(void) { abort(); }
#else
#include "check.h"
#include "child.h"

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static void keep_one_cpu(int keeps_first) {
  cpu_set_t cpus;
  CHECK_EQUAL(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  for (int step = 0; CPU_COUNT(&cpus) > 1; step++)
    CPU_CLR(keeps_first ? CPU_SETSIZE - 1 - step : step, &cpus);
  CHECK_EQUAL(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

static void do_nothing(void) {}

int main(int argc, char **argv) {
  cpu_set_t given; // our own mask may be narrowed already
  CHECK_EQUAL(sched_getaffinity(getppid(), sizeof given, &given), 0);
  CHECK(dlopen(argv[1], RTLD_NOW));
  if (argc > 2) {
    CHECK_EQUAL(sched_setaffinity(0, sizeof given, &given), 0);
    keep_one_cpu(strcmp(argv[2], "first") == 0);
  }
  int expected = argc > 2 ? 1 : CPU_COUNT(&given);
  CHECK_EQUAL(omp_get_num_procs(), expected);
  int in_places = 0;
#pragma omp parallel for reduction(+ : in_places)
  for (int place = 0; place < omp_get_num_places(); place++)
    in_places += omp_get_place_num_procs(place);
  CHECK_EQUAL(in_places, expected);
  CHECK_EQUAL(status_of_child(do_nothing), 0);
}
#endif
