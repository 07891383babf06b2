// ROCm's own library has every function that the plugin names, and without a GPU gives no device.
// Without the library there is no device either.
// RUN: %compile
// RUN: llvm-readelf --needed-libs %t | not grep hsa
// RUN: env -u LD_LIBRARY_PATH %run
// RUN: mkdir empty && clang-22 -shared -x c /dev/null -o empty/libhsa-runtime64.so.1
// RUN: env LD_LIBRARY_PATH=empty %run 'libhsa-runtime64.so.1: undefined symbol: hsa_init'
// RUN: mkdir broken && touch broken/libhsa-runtime64.so.1
// RUN: env LD_LIBRARY_PATH=broken %run 'libhsa-runtime64.so.1: file too short'
#include "fixture.h"

#include <unistd.h>

int main(int argc, char **argv) {
  int count = -1;
  plugin_error error = plugin->count_devices(&count);
  if (argc == 1 && access("/dev/kfd", R_OK | W_OK) == 0) {
    OK(error);
    CHECK(count > 0);
    return 0;
  }
  FAILS(error, argc > 1 ? argv[1] : "no AMD GPU or no access to /dev/kfd");
  CHECK_EQUAL(count, 0);
}
