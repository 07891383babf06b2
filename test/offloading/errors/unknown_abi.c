// Records from a compiler that is too new are refused, not misread.
// REQUIRES: host-device && clang-22
// RUN: %compile
// RUN: not %run 2>&1 | FileCheck %s --check-prefix=ARGUMENTS
// RUN: not %run entries 2>&1 | FileCheck %s --check-prefix=ENTRIES
#include <stdint.h>

int __tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);
void __tgt_register_lib(void *);

int main(int argc, char **argv) {
  uint64_t entry[7] = {0, 0x10002};
  void *descriptor[] = {0, 0, entry, entry + 7};
  // ENTRIES: offload entries have version 2, but only version 1 is known
  if (argv[argc - 1] != argv[0])
    __tgt_register_lib(descriptor);
  uint32_t arguments[32] = {4};
  // ARGUMENTS: arguments have version 4, but only version 3 is known
  return __tgt_target_kernel(0, 0, 1, 1, argv, arguments);
}
