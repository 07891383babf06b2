// Expands any affinity format. The output is bounded, and text without fields comes out unchanged.
// For a long run, start the built program by hand with no -runs.
// REQUIRES: clang
// It is built for this machine's own processor.
// UNSUPPORTED: sanitizer, emulated
// RUN: clang-22 -g -O1 -D_GNU_SOURCE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
// RUN:   -I%root/runtime/src -I%root/test/support %s %root/runtime/src/settings/affinity_format.c -o %t
// RUN: %run -seed=1 -runs=20000 -max_len=100
#include "settings/affinity_format.h"
#include "check.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct affinity_facts facts = {
      .numbers = {-1, INT32_MAX}, .host = "%s", .cpus = "0-3"};
  char *format = strndup((const char *)data, size);
  char *text = NULL;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  affinity_format_expand(out, format, &facts);
  fclose(out);
  CHECK(length <= size * MAX_FIELD_WIDTH);
  CHECK(strchr(format, '%') || strcmp(text, format) == 0);
  free(text);
  free(format);
  return 0;
}
