// Device data that lives as long as the program is used, copied back and freed
// after main has returned: from an atexit handler registered before any device
// use, or with an argument from a destructor function.
// RUN: %compile
// RUN: %run | FileCheck %s
// RUN: %run destructor | FileCheck %s
// CHECK: PASS
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int *data, *raw, late;

static void finish(void) {
  int *v = data, *r = raw;
#pragma omp target nowait is_device_ptr(r) map(alloc : v[0 : 1])
  v[0] += r[0];
#pragma omp taskwait
#pragma omp target exit data map(from : v[0 : 1])
  omp_target_free(r, omp_get_default_device());
  int good = v[0] == 42;
  puts(good ? "PASS" : "FAIL: wrong value at exit");
  fflush(stdout);
  if (!good)
    _exit(1);
}

__attribute__((destructor)) static void unload(void) {
  if (late)
    finish();
}

int main(int argc, char **argv) {
  late = argc > 1;
  if (!late)
    atexit(finish);
  int *v = data = calloc(1, sizeof *v);
  int *r = raw = omp_target_alloc(sizeof *r, omp_get_default_device());
#pragma omp target enter data map(to : v[0 : 1])
#pragma omp target nowait is_device_ptr(r) map(alloc : v[0 : 1])
  {
    v[0] = 40;
    r[0] = 2;
  }
#pragma omp taskwait
  return 0;
}
