// LIBOMPTARGET_INFO, and what OMP_TARGET_OFFLOAD does with and without a device.
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s --check-prefix=DEVICE --implicit-check-not=tomte
// RUN: env LIBOMPTARGET_INFO=-1 %run 2>&1 | FileCheck %s
// RUN: env OMP_TARGET_OFFLOAD=disabled %run 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: env -u OMP_TARGET_OFFLOAD TOMTE_HOST_DEVICES=0 CUDA_VISIBLE_DEVICES= %run 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HOST --implicit-check-not=tomte
// RUN: env TOMTE_HOST_DEVICES=0 CUDA_VISIBLE_DEVICES= not %run 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: env OMP_DEFAULT_DEVICE=60 not %run 2>&1 | FileCheck %s --check-prefix=BAD
// UNSUPPORTED: amdgcn
#include <omp.h>
#include <stdio.h>

int main(void) {
  int data[25] = {0};
  // CHECK: tomte: device 0: target at {{.*}}information.c:[[#@LINE+10]] with
  // CHECK: tofrom(data[:20]), 80 bytes
  // CHECK: mapped data[:20]: host 0x
  // CHECK: copying data[:20] to the device: 80 bytes
  // CHECK: mapping table:
  // CHECK: data[:20]: {{.*}} 80 bytes, count 1
  // CHECK: launching __omp_offloading_{{.*}}_main_
  // CHECK: copying data[:20] to the host: 80 bytes
  // CHECK: unmapped data[:20]
  // NONE: information.c:[[#@LINE+1]]:{{.*}} OMP_TARGET_OFFLOAD is mandatory, but there is no {{.*}} device
#pragma omp target map(data[ : 20])
  data[0] = omp_is_initial_device();
  // BAD: there is no device 60: the program has
  // DEVICE: on the device
  // HOST: on the host, with 0 devices
  printf("on the %s, with %d devices\n", data[0] ? "host" : "device", omp_get_num_devices());
}
