// A dependence as clang and flang pass it.
#pragma once

#include "task/dependence_table.h"

// A depend object points at an array of these. The element before the array holds its length.
struct kmpc_dependence {
  const void *address;
  size_t bytes;
  uint8_t flags;
};

static inline size_t kmpc_depend_object_length(const struct kmpc_dependence *object) {
  return (size_t)object[-1].address;
}

static inline struct dependence kmpc_decode_dependence(const struct kmpc_dependence *given) {
  enum { OUT = 0x2, MUTEXINOUTSET = 0x4, INOUTSET = 0x8, ALL_MEMORY = 0x80 };
  enum dependence_kind kind = given->flags & ALL_MEMORY || (intptr_t)given->address == -1
                                  ? DEPEND_ALL_MEMORY
                              : given->flags & OUT           ? DEPEND_OUT
                              : given->flags & MUTEXINOUTSET ? DEPEND_MUTEXINOUTSET
                              : given->flags & INOUTSET      ? DEPEND_INOUTSET
                                                             : DEPEND_IN;
  return (struct dependence){given->address, kind};
}
