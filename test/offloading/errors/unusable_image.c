// A program whose device code is bitcode is never run on the host in silence.
// REQUIRES: host-device && clang-22
// RUN: %clang %s -lomptarget -o %t
// RUN: not %run 2>&1 | FileCheck %s -DSEVERITY=error
// RUN: env -u OMP_TARGET_OFFLOAD %run 2>&1 | FileCheck %s -DSEVERITY=warning
// CHECK: [[SEVERITY]]: {{.*}} LLVM bitcode{{.*}} -fopenmp-target-jit
#include "check.h"

#include <stdint.h>

int __tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);
void __tgt_register_lib(void *);

int main(void) {
  static char bitcode[] = "BC\xc0\xde", region;
  static void *image[4] = {bitcode, bitcode + 4};
  static void *entry[7] = {0, (void *)0x10001, &region, "kernel"};
  static void *descriptor[] = {(void *)1, image, entry, entry + 7};
  __tgt_register_lib(descriptor);
  uint32_t arguments[32] = {3};
  CHECK(__tgt_target_kernel(0, -1, 1, 1, &region, arguments) != 0);
}
