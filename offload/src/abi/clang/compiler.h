// The records that code from clang and flang passes to this library.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ident {
  int32_t reserved[4];
  const char *location;
};

static inline const char *location_of(const struct ident *ident) {
  return ident ? ident->location : NULL;
}

struct image_descriptor {
  const char *begin, *end;
  const void *entries_begin, *entries_end;
};

// The start of LLVM's OffloadBinary, in which the linker wraps each image. Release 23 has
// version 2.
struct container_header {
  uint32_t magic, version;
};
#define CONTAINER_MAGIC 0xad10ff10U
#define BITCODE_MAGIC 0xdec04342U

struct library_descriptor {
  int32_t image_count;
  const struct image_descriptor *images;
  const char *entries_begin, *entries_end;
};

// A region, a variable or a requires directive, in the layout of clang 20 and later.
struct entry {
  uint64_t zero;
  uint16_t version, language;
  uint32_t flags;
  void *address;
  const char *name;
  uint64_t size, data;
  void *auxiliary;
};

enum { ENTRY_VERSION = 1, LANGUAGE_OPENMP = 1 };
enum { ENTRY_INDIRECT = 0x8, ENTRY_REQUIRES = 0x10, ENTRY_VTABLE = 0x20 };

enum map_type {
  TYPE_TO = 0x1,
  TYPE_FROM = 0x2,
  TYPE_ALWAYS = 0x4,
  TYPE_DELETE = 0x8,
  TYPE_POINTER_AND_OBJECT = 0x10, // the base is the address of a pointer to attach
  TYPE_PARAMETER = 0x20,
  TYPE_RETURN = 0x40, // the device address goes back in the array of bases
  TYPE_PRIVATE = 0x80,
  TYPE_LITERAL = 0x100,
  TYPE_IMPLICIT = 0x200,
  TYPE_CLOSE = 0x400,
  TYPE_PRESENT = 0x1000,
  TYPE_HOLD = 0x2000,
  TYPE_ATTACH = 0x4000, // only attaches: the base is the pointer's address, and the size its size
  TYPE_NULL_IF_ABSENT = 0x8000, // with TYPE_RETURN, for use_device_ptr(fb_nullify: ...)
};
// Not LLVM's: tools/flang sets it. The item is a Fortran descriptor, and its members are pieces of
// that and then the array. Only the array is mapped, and a kernel takes the descriptor by value.
#define TYPE_DESCRIPTOR ((uint64_t)1 << 40)
// With that: the descriptor is a copy from malloc, for libomptarget to free.
#define TYPE_ON_HEAP ((uint64_t)1 << 41)
#define TYPE_STRIDED ((uint64_t)1 << 44)
// Above this, 1 + the index of the structure that it is a member of.
enum { TYPE_PARENT_SHIFT = 48 };

enum { KERNEL_NOWAIT = 1 };

struct kernel_arguments {
  uint32_t version, count;
  void **bases, **begins;
  const int64_t *sizes;
  const uint64_t *types;
  const char *const *names;
  void *const *mappers;
  uint64_t trip_count, flags;
  uint32_t teams[3], threads[3];
  uint32_t dynamic_shared_bytes;
};
