// Records from a compiler that is too new or too old are refused, not misread.
// REQUIRES: host-device && clang-22
// RUN: %compile
// RUN: not %run 2>&1 | FileCheck %s --check-prefix=ARGUMENTS
// RUN: not %run entries 2>&1 | FileCheck %s --check-prefix=ENTRIES
// RUN: not %run clang 14 2>&1 | FileCheck %s --check-prefix=OLD
#include <stdint.h>

int __tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);
void __tgt_register_lib(void *);
int __tgt_target_mapper(void *);

int main(int argc, char **argv) {
  // OLD: from clang 15 or earlier
  if (argc == 3)
    return __tgt_target_mapper(0);
  uint64_t entry[7] = {0, 0x10002};
  void *descriptor[] = {0, 0, entry, entry + 7};
  // ENTRIES: offload entries have version 2, but only version 1 is known
  if (argv[argc - 1] != argv[0])
    __tgt_register_lib(descriptor);
  uint32_t arguments[32] = {6};
  // ARGUMENTS: arguments have the unknown version 6; build the program with clang 18 to 23
  return __tgt_target_kernel(0, 0, 1, 1, argv, arguments);
}
