// Reads any bytes as a device image. Whatever the readers return lies inside those bytes.
// For a long run, start the built program by hand with no -runs.
// REQUIRES: clang
// It is built for this machine's own processor.
// UNSUPPORTED: sanitizer, emulated
// RUN: mkdir seeds && %code-object-22 -mcpu=gfx90a -o seeds/kernels.so
// RUN: clang-22 -g -O1 -D_GNU_SOURCE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
// RUN:   -I%root/offload/plugins -I%root/test/support %s -o %t \
// RUN:   %root/offload/plugins/{elf_image,plugin_error,amdgpu/metadata,amdgpu/msgpack}.c
// RUN: %run -seed=1 -runs=10000 seeds
#include "amdgpu/metadata.h"
#include "check.h"
#include "elf_image.h"

#include <string.h>

static void check_inside(const struct elf_image *image, const char *bytes, size_t size) {
  CHECK(bytes >= image->bytes && size <= image->size &&
        (size_t)(bytes - image->bytes) <= image->size - size);
}

static bool check_symbol(const struct elf_symbol *symbol, void *image) {
  check_inside(image, symbol->name, strlen(symbol->name) + 1);
  if (symbol->contents)
    check_inside(image, symbol->contents, symbol->size);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct elf_image image = {.bytes = (const char *)data, .size = size};
  if (elf_open(&image, data, size))
    elf_visit_symbols(&image, check_symbol, &image);

  struct code_metadata metadata;
  bool is_accepted = !amdgpu_metadata_check(data, size, &metadata);
  CHECK_EQUAL(!amdgpu_metadata_read(data, size, &metadata), is_accepted);
  for (size_t index = 0; index < metadata.kernel_count; index++) {
    const struct kernel_metadata *kernel = &metadata.kernels[index];
    check_inside(&image, kernel->name.bytes, kernel->name.length);
    // Launches divide by these.
    CHECK(kernel->wave_size && kernel->max_threads);
  }
  (void)amdgpu_metadata_find(&metadata, "plain");
  amdgpu_metadata_free(&metadata);
  return 0;
}
