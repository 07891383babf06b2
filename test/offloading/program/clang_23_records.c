// Clang 23's records, written out so that they are checked where that compiler is not installed:
// the kernel's calling convention, indirect calls, strided sections and fb_nullify.
// REQUIRES: (host-device || late-device) && clang-22
// RUN: clang-22 -O2 -DIMAGE -shared -fPIC %s -o image
// RUN: %clang %s -lomptarget -o %t
// RUN: %run
#include <stdint.h>

#ifdef IMAGE
void *__llvm_omp_indirect_call_lookup(void *host);

static int answer(void) { return 40; }
static int (*const vtable[3])(void) = {0, 0, answer};
const void *vtable_address = vtable;

struct object {
  int (**vtable)(void);
  intptr_t result;
};

void kernel(void ***parameters) {
  struct object *object = *parameters[0];
  int (**functions)(void) = __llvm_omp_indirect_call_lookup(object->vtable);
  object->result = functions[0]() + (intptr_t)*parameters[1] + (intptr_t)*parameters[2];
}
#else
#include "check.h"

#include <string.h>

void __tgt_register_lib(void *);
int __tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);
typedef void data_construct(void *, int64_t, int32_t, void **, void **, const int64_t *,
                            const uint64_t *, void *, void *);
data_construct __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
    __tgt_target_data_update_mapper;

__asm__(".pushsection .rodata; .balign 8; .long 0xad10ff10, 2; .zero 152;"
        "image: .incbin \"image\"; image_end: .popsection");
extern char image[], image_end[];

static char region;
static void *vtable[3];

static void launch(void) {
  void *object[2] = {&vtable[2]};
  void *items[] = {object, (void *)2, 0};
  static const int64_t sizes[] = {sizeof object, 8, 0};
  static const uint64_t types[] = {0x23, 0x120, 0x120};
  const void *arguments[13] = {(void *)((uintptr_t)3 << 32 | 5), items, items, sizes, types};
  CHECK_EQUAL(__tgt_target_kernel(0, -1, -1, 0, &region, arguments), 0);
  CHECK_EQUAL((intptr_t)object[1], 42);
}

static void run_on_one_item(data_construct *construct, void **base, void *begin, int64_t size,
                            const uint64_t *type) {
  construct(0, -1, 1, base, &begin, &size, type, 0, 0);
}

static void update_bytes(void) {
  static const uint64_t to = 1, from = 2, strided_to = (uint64_t)1 << 44 | 1;
  static unsigned char bytes[6][8];
  void *base = bytes;
  run_on_one_item(__tgt_target_data_begin_mapper, &base, bytes, sizeof bytes, &to);
  memset(bytes, 1, sizeof bytes);
  uint64_t section[] = {8, 2, 16, 2, 2, 3, 0, 1, 1}; // [1:2:2][2:2:3]
  run_on_one_item(__tgt_target_data_update_mapper, &base, section, 3, &strided_to);
  run_on_one_item(__tgt_target_data_end_mapper, &base, bytes, sizeof bytes, &from);
  for (int row = 0; row < 6; row++)
    for (int column = 0; column < 8; column++)
      CHECK_EQUAL(bytes[row][column], (row == 1 || row == 3) && (column == 2 || column == 5));
}

static void look_up_unmapped(void) {
  static const uint64_t preserve = 0x40, nullify = 0x8040;
  void *base = &region;
  run_on_one_item(__tgt_target_data_begin_mapper, &base, base, 0, &preserve);
  CHECK(base == &region);
  run_on_one_item(__tgt_target_data_begin_mapper, &base, base, 0, &nullify);
  CHECK(base == NULL);
}

int main(void) {
  static void *images[4] = {image, image_end};
  static void *entries[][7] = {
      {0, (void *)0x10001, &region, "kernel"},
      {0, (void *)0x2000010001, vtable, "vtable_address", (void *)sizeof vtable}};
  static void *descriptor[] = {(void *)1, images, entries, entries + 2};
  __tgt_register_lib(descriptor);
  launch();
  update_bytes();
  look_up_unmapped();
}
#endif
