// OpenMP programs from end to end: clang, libomptarget, the plugin and the mock. The x86-64 image
// stands in for the kernels, and gets the environment and the printf of the GPU runtime.
// UNSUPPORTED: sanitizer
// RUN: clang-22 -O2 -fPIC -c -I%root/offload/device/{src,include} %S/Inputs/gpu_printf/on_host.c
// DEFINE: %{gpu} = %with-twin on_host.o -Xoffload-linker-x86_64-pc-linux-gnu $PWD/on_host.o
// DEFINE: %{flags} = -O2 -g1 %s -I%root/{test/support,offload/device/include} %{gpu}
// DEFINE: %{no-rocm} = -nogpulib -Xoffload-linker-amdgcn-amd-amdhsa -lompdevice
// RUN: clang++-22 --config=%lib/clang-22.cfg %{flags} %{no-rocm} -mcode-object-version=6 -o v6
// RUN: clang++-19 --config=%lib/clang-19.cfg %{flags} -o v5
// DEFINE: %{env} = env TOMTE_HOST_DEVICES=0 OMP_TARGET_OFFLOAD=mandatory
// DEFINE: %{two} = HSA_MOCK_GPUS=gfx90a:sramecc+:xnack-,gfx90a:sramecc+:xnack+ HSA_MOCK_TRACE=1
//
// RUN: %{env} %{two} ./v6 > out 2> trace && FileCheck %s < out
// RUN: FileCheck %s --check-prefix=TRACE < trace
// RUN: %{env} %{two} ./v5 > out 2> trace && FileCheck %s < out
// RUN: FileCheck %s --check-prefix=TRACE < trace
// CHECK:      before
// CHECK-NEXT: on device 0
// CHECK-NEXT: after
// CHECK-NEXT: before
// CHECK-NEXT: on device 1
// CHECK-NEXT: after
// TRACE:      GPU 0 runs amdgcn.device.init: 1 groups of 1,
// TRACE-NEXT: GPU 0 runs {{.*}}check_device{{.*}}: 1 groups of
// TRACE-NEXT: GPU 0 runs {{.*}}check_device{{.*}}: 5 groups of 96,
// TRACE-NEXT: GPU 1 runs amdgcn.device.init: 1 groups of 1,
// TRACE-DAG:  GPU 0 runs amdgcn.device.fini: 1 groups of 1,
// TRACE-DAG:  GPU 1 runs amdgcn.device.fini: 1 groups of 1,
//
// RUN: not %{env} HSA_MOCK_FAULT=trap:3 ./v6 assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not %{env} HSA_MOCK_FAULT=memory:3 ./v6 2>&1 | FileCheck %s --check-prefix=MEMORY
// RUN: not %{env} HSA_MOCK_GPUS=gfx1030 ./v6 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not %{env} HSA_MOCK_OLD_ROCM=1 ./v6 2>&1 | FileCheck %s --check-prefix=OLD
// OTHER: the image is for gfx90a
// OLD: need ROCm 6.3 or later
#include "check.h"

#define _Static_assert static_assert
#define _Alignas alignas
#include "device_abi.h"

#include <omp.h>
#include <string.h>

#pragma omp begin declare target
extern "C" {
extern struct device_environment environment __asm__(DEVICE_ENVIRONMENT_SYMBOL);
int tomte_print(const char *format, const void *arguments);
}

// Their side effects keep them from being folded away.
volatile int objects;
struct Object {
  Object() { objects = objects + 1; }
  ~Object() { objects = objects - 1; }
} object;

static void use_environment(device_environment *seen, int *heap_byte, bool asserts) {
#ifndef __AMDGCN__
  *seen = environment;
  *heap_byte = *static_cast<unsigned char *>(environment.heap);
  tomte_print("on device %d\n", &environment.device_number);
  if (asserts) {
    strcpy(environment.fault->text, "Assertion `x > 0' failed.");
    environment.fault->raised = 1;
  }
#else
  printf("%p %p %d", seen, heap_byte, asserts); // brings in the GPU runtime's environment
#endif
}
#pragma omp end declare target

static void check_device(bool asserts) {
  device_environment seen;
  int heap_byte = -1;
  puts("before");
#pragma omp target map(from : seen, heap_byte)
  use_environment(&seen, &heap_byte, asserts);
  puts("after");
  CHECK_EQUAL(heap_byte, 0);
  CHECK_EQUAL(seen.heap_size, DEVICE_HEAP_DEFAULT_SIZE);
  CHECK_EQUAL(seen.clock_frequency, 25000000U);

  long sum = 0;
  // ASSERT: programs.cpp:[[@LINE+2]]{{.*}} Assertion `x > 0' failed.
  // MEMORY: programs.cpp:[[@LINE+1]]{{.*}} memory fault at address 0xbad000
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(96) reduction(+ : sum)
  for (int i = 0; i < 1000; i++)
    sum += i * objects;
  CHECK_EQUAL(sum, 499500);
}

int main(int argc, char **) {
  check_device(argc > 1);
  CHECK_EQUAL(omp_get_num_devices(), 2);
  omp_set_default_device(1);
  check_device(false);
}
