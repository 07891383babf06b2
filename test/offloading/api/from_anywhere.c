// The device routines work in a critical section, and in a region on the host's own processor.
// A pause gives memory back, and the device works after it.
// RUN: %compile
// RUN: %run
#include "check.h"

#include <omp.h>

int declared = 1;
#pragma omp declare target(declared)

static int increment(void) {
  int result;
#pragma omp target map(from : result)
  result = ++declared;
  return result;
}

static void copy_through(int device, int value) {
  int back = 0, *p = omp_target_alloc(sizeof *p, device);
  CHECK(!omp_target_memcpy(p, &value, sizeof value, 0, 0, device, omp_initial_device));
  CHECK(!omp_target_memcpy(&back, p, sizeof value, 0, 0, omp_initial_device, device));
  omp_target_free(p, device);
  CHECK(back == value && !omp_target_is_present(&back, device));
}

#pragma omp begin declare variant match(device = {kind(gpu)})
__attribute__((unused)) static void copy_through(int device, int value) {
  CHECK(device == 0 && value);
}
#pragma omp end declare variant

int main(void) {
#pragma omp parallel num_threads(4)
#pragma omp critical
  copy_through(0, increment());
#pragma omp target parallel num_threads(2)
  copy_through(omp_get_device_num(), 9);

  int kept = 3;
#pragma omp target enter data map(to : kept)
  CHECK_EQUAL(omp_pause_resource(omp_pause_soft, 0), 0);
  CHECK(increment() == 6 && omp_target_is_present(&kept, 0));
  CHECK_EQUAL(omp_pause_resource(omp_pause_hard, 0), 0);
  CHECK(increment() == 2 && !omp_target_is_present(&kept, 0));
}
