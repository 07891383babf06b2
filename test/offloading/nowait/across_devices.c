// Dependences hold between regions and copies on different devices, whether the data goes by
// way of the host or straight from one device to the next. One device is its own neighbour.
// RUN: %compile
// RUN: env TOMTE_HOST_DEVICES=%if mock %{0%} %else %{3%} %run
#include "check.h"

#include <omp.h>

enum { LENGTH = 256, LINKS = 300, MOST_DEVICES = 8 };

int main(void) {
  int devices = omp_get_num_devices(), *copies[MOST_DEVICES], values[LENGTH] = {0}, mapped = 0;
  devices = devices < MOST_DEVICES ? devices : MOST_DEVICES;
  for (int device = 0; device < devices; device++)
    copies[device] = omp_target_alloc(sizeof values, device);
  omp_target_memset(copies[0], 0, sizeof values, 0);
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : values)
  int device = 0, wanted = 0;
  unsigned seed = 1;
  for (int link = 0; link < LINKS; link++) {
    int next = rand_r(&seed) % devices, *copy = copies[next];
    if (next != device)
      CHECK(!omp_target_memcpy_async(copy, copies[device], sizeof values, 0, 0, next, device, 1,
                                     &order));
    device = next;
#pragma omp target nowait device(device) is_device_ptr(copy) depend(inout : values)
    for (int index = 0; index < LENGTH; index++)
      copy[index] = copy[index] * 3 % 1000 + link;
    if (rand_r(&seed) % 4 == 0) {
      // The next such region may run elsewhere, and must get the value that this one brings back.
#pragma omp target nowait device(device) map(mapped) depend(inout : values)
      mapped += link;
      wanted += link;
    }
  }
#pragma omp taskwait
#pragma omp depobj(order) destroy
  omp_target_memcpy(values, copies[device], sizeof values, 0, 0, omp_initial_device, device);
  int value = 0;
  for (int link = 0; link < LINKS; link++)
    value = value * 3 % 1000 + link;
  CHECK(mapped == wanted && values[0] == value && values[LENGTH - 1] == value);
  for (device = 0; device < devices; device++)
    omp_target_free(copies[device], device);
}
