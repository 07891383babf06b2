// A program whose device code is bitcode, or is from clang 17 or earlier, is never run on the host
// in silence.
// REQUIRES: host-device && clang-22
// RUN: %clang %s -lomptarget -o %t
// RUN: not %run 2>&1 | FileCheck %s -DSEVERITY=error
// RUN: env -u OMP_TARGET_OFFLOAD %run 2>&1 | FileCheck %s -DSEVERITY=warning
// CHECK: [[SEVERITY]]: {{.*}} LLVM bitcode{{.*}} -fopenmp-target-jit
// RUN: env -u OMP_TARGET_OFFLOAD %run old 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: warning: {{.*}} clang 17 and earlier; build the program with clang 18 to 23
#include "check.h"

#include <stdint.h>

int __tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);
void __tgt_register_lib(void *);

int main(int argc, char **argv) {
  static char container[] = "\x10\xff\x10\xad\1\0\0\0BC\xc0\xde", region;
  static void *bitcode[4] = {container + 8, container + 12};
  static void *packed[4] = {container, container + 12};
  static void *entry[7] = {0, (void *)0x10001, &region, "kernel"};
  static void *short_entry[4] = {&region, "kernel"};
  static void *descriptors[][4] = {{(void *)1, bitcode, entry, entry + 7},
                                   {(void *)1, packed, short_entry, short_entry + 4}};
  __tgt_register_lib(descriptors[argc - 1]);
  uint32_t arguments[32] = {argc == 1 ? 3 : 2};
  CHECK(__tgt_target_kernel(0, -1, 1, 1, &region, arguments) != 0);
}
