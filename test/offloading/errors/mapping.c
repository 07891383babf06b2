// Each mistake gives one message with its line. With a handler the construct is abandoned, leaves
// nothing behind, and later ones work.
// RUN: %compile -fopenmp-version=52
// RUN: not %run 2>&1 | FileCheck %s --check-prefix=FIRST --implicit-check-not=error
// RUN: env {A,T}SAN_OPTIONS=allocator_may_return_null=1 %run handle 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=FIRST,CHECK --implicit-check-not=error
#include "check.h"

#include <omp.h>
#include <tomte.h>

static void print_error(const char *message, void *unused) {
  (void)unused;
  // No lock may be held.
  omp_target_free(omp_target_alloc(1, 0), 0);
  fprintf(stderr, "error: %s\n", message);
}

int main(int argc, char **argv) {
  int data[100] = {0}, small = 0, *p = data, negative = -argc;
  size_t huge = (size_t)1 << 44;
  if (argv[1])
    tomte_set_error_handler(print_error, NULL);

  // FIRST: error: {{.*}}mapping.c:[[#@LINE+1]]:{{.*}} p[:10] (40 bytes at {{.*}}) has the present modifier but is not mapped on device 0
#pragma omp target map(small) map(present, to : p[ : 10])
  small = 1;
  // CHECK: error: {{.*}}mapping.c:[[#@LINE+1]]:{{.*}} has the present modifier
#pragma omp target update from(present : data)

#pragma omp target data map(p[ : 10])
  {
    // CHECK: error: {{.*}}mapping.c:[[#@LINE+1]]:{{.*}} cannot map p[5:10] {{.*}} overlaps p[:10] (40 bytes
#pragma omp target map(small, p[5 : 10]) nowait
    small = 2;
#pragma omp taskwait
    int (*rows)[4] = (void *)p;
#pragma omp target update to(present : rows[0 : 3][0 : 2])
    // CHECK: error: {{.*}}mapping.c:[[#@LINE+1]]:{{.*}} (12 bytes at {{.*}}) has the present modifier
#pragma omp target update to(present : rows[0 : 3][0 : 3])
    // CHECK: error: {{.*}} cannot update {{.*}} its length of -2 is negative
#pragma omp target update to(rows[0 : (long)negative][0 : 2])
    // CHECK: error: {{.*}} cannot map p[20:negative]: its length of -8 bytes is negative
#pragma omp target enter data map(to : p[20 : negative])

    char *far = (char *)huge;
    // CHECK: error: {{.*}}mapping.c:[[#@LINE+1]]:{{.*}} device 0 is out of memory: 17592186044416 bytes are needed for far[:huge]{{.*}} the largest: p[:10] (40 bytes)
#pragma omp target map(small) map(alloc : far[ : huge])
    small = 3;
    CHECK(!omp_target_alloc(huge, 0));
  }

  void *memory = omp_target_alloc(8, 0);
  omp_target_free(memory, 0);
  // CHECK: error: omp_target_free: {{.*}} was not allocated on device 0, or has already been freed
  omp_target_free(memory, 0);
  // CHECK: error: {{.*}} the device number is omp_invalid_device
#pragma omp target map(small) device(argc ? omp_invalid_device : 0)
  small = 4;

  CHECK(!small && !omp_target_is_present(&small, 0) && !omp_target_is_present(data, 0));
#pragma omp target map(small)
  small = 5;
  CHECK_EQUAL(small, 5);
}
