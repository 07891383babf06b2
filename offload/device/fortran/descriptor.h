// flang's array descriptor, which is CFI_cdesc_t in its ISO_Fortran_binding.h.
#ifndef TOMTE_FORTRAN_DESCRIPTOR_H
#define TOMTE_FORTRAN_DESCRIPTOR_H

#include "fortran/platform.h"

struct descriptor {
  char *base;
  size_t element_size;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra;
  struct dimension {
    int64_t lower, extent, stride; // the stride is in bytes
  } dimensions[];
  // Then the address of a derived type's description, if `extra` has this bit.
};

enum { EXTRA_HAS_ADDENDUM = 1 };
enum { ATTRIBUTE_ALLOCATABLE = 2 };

enum type_code {
  TYPE_INTEGER_1 = 7,
  TYPE_INTEGER_8 = 10,
  TYPE_LOGICAL_2 = 13,
  TYPE_LOGICAL_8 = 15,
  TYPE_REAL_4 = 27,
  TYPE_REAL_8 = 28,
  TYPE_COMPLEX_4 = 34,
  TYPE_COMPLEX_8 = 35,
  TYPE_LOGICAL_1 = 39,
  TYPE_CHARACTER = 40,
  TYPE_DERIVED = 42,
};

static inline bool type_is_integer(int type) {
  return type >= TYPE_INTEGER_1 && type <= TYPE_INTEGER_8;
}

static inline bool type_is_logical(int type) {
  return type == TYPE_LOGICAL_1 || (type >= TYPE_LOGICAL_2 && type <= TYPE_LOGICAL_8);
}

static inline size_t descriptor_size(const struct descriptor *array) {
  return sizeof *array + array->rank * sizeof *array->dimensions +
         (array->extra & EXTRA_HAS_ADDENDUM ? sizeof(void *) : 0);
}

static inline size_t element_count(const struct descriptor *array) {
  size_t count = 1;
  for (int axis = 0; axis < array->rank; axis++)
    count *= MAX(array->dimensions[axis].extent, (int64_t)0);
  return count;
}

// In Fortran's order of elements. Every index gives a scalar's one element.
static inline char *element_at(const struct descriptor *array, size_t index) {
  char *element = array->base;
  for (int axis = 0; axis < array->rank; axis++) {
    size_t extent = array->dimensions[axis].extent;
    bool is_last = axis == array->rank - 1;
    element += (int64_t)(is_last ? index : index % extent) * array->dimensions[axis].stride;
    index = is_last ? 0 : index / extent;
  }
  return element;
}

// All targets are little-endian.
static inline int64_t integer_at(const char *address, size_t size) {
  int64_t value = address[size - 1] & 0x80 ? -1 : 0;
  while (size--)
    value = value * 256 + (uint8_t)address[size];
  return value;
}

static inline double real_at(const void *address, size_t size) {
  return size == sizeof(float) ? *(const float *)address : *(const double *)address;
}

#endif
