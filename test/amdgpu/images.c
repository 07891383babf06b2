// Which code objects a GPU accepts. The mock's loader must agree with each verdict.
// RUN: %code-object-22 -mcpu=gfx90a -o any.so
// RUN: %code-object-22 -mcpu=gfx90a:sramecc+:xnack- -o exact.so
// RUN: %code-object-19 -mcpu=gfx90a:xnack+ -o xnack.so
// RUN: %code-object-22 -mcpu=gfx11-generic -o generic.so
// RUN: %code-object-22 -mcpu=gfx1101 -mwavefrontsize64 -o wave64.so
// RUN: %code-object-22 -mcpu=gfx90a -mcode-object-version=4 -o v4.so
// RUN: %code-object-22 -mcpu=gfx90a -flto -Wl,--lto-partitions=4 -o partitioned.so
// RUN: llvm-readelf --notes partitioned.so | FileCheck %s
// CHECK-COUNT-2: NT_AMDGPU_METADATA
// RUN: llvm-strip any.so -o stripped.so
// Clang 23's triple ends in "unknown", and not in an empty part.
// RUN: LC_ALL=C sed s/amd-amdhsa--gfx/amd-unknown-gfx/ any.so > unknown.so
// RUN: %compile
// RUN: %run
// RUN: env HSA_MOCK_OLD_ROCM=1 %run old
#include "amdgpu/msgpack.h"
#include "fixture.h"

enum { GPUS = 4 };
static struct plugin_device *devices[GPUS];

static void check_symbols(struct plugin_device *device, struct plugin_image *image) {
  const char *names[] = {"empty", "plain", "hidden", "bounded", "calls_indirectly", "plai"};
  for (int index = 0; index < 6; index++) {
    struct plugin_kernel *kernel;
    struct kernel_properties properties;
    OK(plugin->find_kernel(device, image, names[index], &kernel, &properties));
    CHECK_EQUAL(kernel != NULL, index < 5);
  }
  CHECK(plugin->find_global(device, image, "counter"));
  CHECK(!plugin->find_global(device, image, "absent"));
  CHECK(!plugin->find_global(device, image, "plain.kd"));
}

// `takers` has a '+' for each GPU that runs the image.
static void check_image(const char *path, const char *takers, const char *refusal) {
  struct file file = read_file(path);
  for (int gpu = 0; gpu < GPUS; gpu++) {
    struct plugin_image *image;
    if (takers[gpu] != '+') {
      FAILS(plugin->accepts(gpu, file.bytes, file.size), refusal);
      CHECK(plugin->load_image(devices[gpu], file.bytes, file.size, &image));
      continue;
    }
    OK(plugin->accepts(gpu, file.bytes, file.size));
    OK(plugin->load_image(devices[gpu], file.bytes, file.size, &image));
    check_symbols(devices[gpu], image);
    plugin->unload_image(devices[gpu], image);
  }
  free(file.bytes);
}

static void check_other_wave_size(struct plugin_device *device) {
  struct file file = read_file("wave64.so");
  struct plugin_image *image;
  struct plugin_kernel *kernel;
  struct kernel_properties properties;
  OK(plugin->load_image(device, file.bytes, file.size, &image));
  FAILS(plugin->find_kernel(device, image, "plain", &kernel, &properties),
        "without -mwavefrontsize64");
  plugin->unload_image(device, image);
  free(file.bytes);
}

// Each cut has a block of its own, so that a sanitizer sees a read past its end.
static void check_damaged_images(void) {
  struct file file = read_file("any.so");
  for (size_t size = 1; size < file.size; size += 61) {
    char *cut = memcpy(malloc(size), file.bytes, size);
    FAILS(plugin->accepts(0, cut, size), "not an AMDGPU code object");
    free(cut);
  }
  int refused = 0;
  for (size_t at = 0; at < file.size; at += 5) {
    char kept = file.bytes[at];
    file.bytes[at] = (char)(0xc0 + at * 7 % 64); // MessagePack's tags with lengths
    refused += plugin->accepts(0, file.bytes, file.size) != NULL;
    file.bytes[at] = kept;
  }
  CHECK(refused > 100);
  free(file.bytes);
}

// Clang writes few of MessagePack's forms. The reader must step over all of them.
static void check_skipping(void) {
  static const char bytes[] = "\xdc\0\x0e"
                              "\xc0\xff\xc3\xc4\2ab\xc5\0\1a\xc7\1ta\xca"
                              "1234\xcb"
                              "12345678\xd1"
                              "12\xd5t12\xcf"
                              "12345678\xda\0\1a\xde\0\1\xa1k\x91\1\xdd\0\0\0\1\x80"
                              "\xce\1\2\3\4";
  const unsigned char *start = (const unsigned char *)bytes;
  for (size_t size = 0; size < sizeof bytes; size++) {
    struct msgpack cursor = {start, start + size, false};
    msgpack_skip(&cursor);
    CHECK_EQUAL(msgpack_read_number(&cursor), size == sizeof bytes - 1 ? 0x01020304 : 0);
    CHECK_EQUAL(cursor.failed, size < sizeof bytes - 1);
  }
}

int main(int argc, char **argv) {
  setenv(
      "HSA_MOCK_GPUS",
      "gfx90a:sramecc+:xnack-,gfx90a:sramecc-:xnack+,gfx908:sramecc+:xnack-,gfx1101/gfx11-generic",
      true);
  int count;
  OK(plugin->count_devices(&count));
  CHECK_EQUAL(count, GPUS);
  for (int gpu = 0; gpu < GPUS; gpu++)
    OK(plugin->open(gpu, &(struct device_options){0}, &devices[gpu]));
  check_image("xnack.so", "-+--", "the image is for gfx90a:xnack+");
  if (argc > 1) {
    struct file file = read_file("any.so");
    struct plugin_image *image;
    FAILS(plugin->load_image(devices[0], file.bytes, file.size, &image), "need ROCm 6.3");
    free(file.bytes);
  } else {
    check_image("any.so", "++--", "the image is for gfx90a");
    check_image("stripped.so", "++--", "the image is for gfx90a");
    check_image("unknown.so", "++--", "the image is for gfx90a");
    check_image("partitioned.so", "++--", "the image is for gfx90a");
    check_image("exact.so", "+---", "the image is for gfx90a:sramecc+:xnack-");
    check_image("generic.so", "---+", "the image is for gfx11-generic");
    check_image("v4.so", "----", "a code object of version 4");
    check_image("/proc/self/exe", "----", "not an AMDGPU code object");
    check_other_wave_size(devices[3]);
    check_damaged_images();
    check_skipping();
  }
  for (int gpu = 0; gpu < GPUS; gpu++)
    plugin->close(devices[gpu]);
  check_nothing_is_left();
}
