// Assignment, copies for arguments, and a few questions about arrays.
#include "fortran/arrays.h"

// tools/flang defines this for each file. It knows a derived type only by its size.
bool tomte_fortran_may_need_deep_copy(size_t element_size);

bool _FortranAIsContiguous(const struct descriptor *array) {
  int64_t stride = (int64_t)array->element_size;
  bool is_contiguous = true;
  for (int axis = 0; axis < array->rank; axis++) {
    is_contiguous &=
        array->dimensions[axis].stride == stride || array->dimensions[axis].extent == 1;
    stride *= array->dimensions[axis].extent;
  }
  return is_contiguous || stride == 0;
}

int64_t _FortranASize(const struct descriptor *array, const char *file, int line) {
  return (int64_t)element_count(array);
}

size_t make_strides_contiguous(struct descriptor *array) {
  size_t size = array->element_size;
  for (int axis = 0; axis < array->rank; axis++) {
    array->dimensions[axis].stride = (int64_t)size;
    size *= MAX(array->dimensions[axis].extent, (int64_t)0);
  }
  return size;
}

void copy_element(char *to, size_t to_size, const char *from, size_t from_size) {
  if (to_size == from_size && ((uintptr_t)to | (uintptr_t)from | to_size) % sizeof(uint32_t) == 0) {
    for (size_t at = 0; at < to_size / sizeof(uint32_t); at++)
      ((uint32_t *)to)[at] = ((const uint32_t *)from)[at];
    return;
  }
  for (size_t at = 0; at < to_size; at++)
    to[at] = at < from_size ? from[at] : ' ';
}

ALWAYS_INLINE void copy_one(const struct descriptor *to, size_t to_index,
                            const struct descriptor *from, size_t from_index) {
  copy_element(element_at(to, to_index), to->element_size, element_at(from, from_index),
               from->element_size);
}

void copy_elements(const struct descriptor *to, const struct descriptor *from) {
  for (size_t index = 0, count = element_count(to); index < count; index++)
    copy_one(to, index, from, index);
}

void _FortranAShallowCopyDirect(const struct descriptor *to, const struct descriptor *from,
                                const char *file, int line) {
  copy_elements(to, from);
}

void copy_descriptor(struct descriptor *to, const struct descriptor *from) {
  copy_element((char *)to, descriptor_size(from), (const char *)from, descriptor_size(from));
}

void require_plain_elements(const struct descriptor *array) {
  if (array->type == TYPE_DERIVED && tomte_fortran_may_need_deep_copy(array->element_size))
    fail_with_text("a target region cannot assign whole variables of a type with allocatable "
                   "components or defined assignment; assign the components instead");
}

void give_memory(struct descriptor *array) {
  array->base = require_memory(make_strides_contiguous(array));
}

void make_copy(struct descriptor *copy, const struct descriptor *array) {
  copy_descriptor(copy, array);
  copy->attribute = ATTRIBUTE_ALLOCATABLE;
  give_memory(copy);
  copy_elements(copy, array);
}

struct bytes {
  const char *begin, *end;
};

static struct bytes bytes_spanned(const struct descriptor *array) {
  struct bytes bytes = {array->base, array->base + array->element_size};
  for (int axis = 0; axis < array->rank; axis++) {
    int64_t reach = (array->dimensions[axis].extent - 1) * array->dimensions[axis].stride;
    *(reach < 0 ? &bytes.begin : &bytes.end) += reach;
  }
  return bytes;
}

static void copy_overlapping(const struct descriptor *to, const struct descriptor *from) {
  struct bytes target = bytes_spanned(to);
  struct bytes source = bytes_spanned(from);
  if (target.end <= source.begin || source.end <= target.begin) {
    copy_elements(to, from);
    return;
  }
  size_t count = element_count(to);
  size_t size = to->element_size;
  char *values = require_memory(count * size);
  for (size_t index = 0; index < count; index++)
    copy_element(values + index * size, size, element_at(from, index), from->element_size);
  for (size_t index = 0; index < count; index++)
    copy_element(element_at(to, index), size, values + index * size, size);
  free(values);
}

static bool has_other_shape(const struct descriptor *to, const struct descriptor *from) {
  for (int axis = 0; axis < from->rank; axis++)
    if (to->dimensions[axis].extent != from->dimensions[axis].extent)
      return true;
  return false;
}

static void assign(struct descriptor *to, const struct descriptor *from, bool takes_length) {
  require_plain_elements(to);
  takes_length &= to->type == TYPE_CHARACTER && to->element_size != from->element_size;
  if (to->attribute != ATTRIBUTE_ALLOCATABLE ||
      (to->base && !takes_length && !has_other_shape(to, from))) {
    if (from->rank && element_count(to) != element_count(from))
      fail_with_text("the two sides of an array assignment have different sizes");
    copy_overlapping(to, from);
    return;
  }
  if (to->rank != from->rank && !to->base)
    fail_with_text("a scalar is assigned to an array that is not allocated");
  // The right side may be part of the old array.
  char *old = to->base;
  if (takes_length)
    to->element_size = from->element_size;
  for (int axis = 0; axis < from->rank; axis++)
    to->dimensions[axis] = from->dimensions[axis];
  give_memory(to);
  copy_elements(to, from);
  free(old);
}

void _FortranAAssign(struct descriptor *to, const struct descriptor *from, const char *file,
                     int line) {
  assign(to, from, true);
}

void _FortranAAssignTemporary(struct descriptor *to, const struct descriptor *from,
                              const char *file, int line) {
  assign(to, from, true);
}

void _FortranAAssignExplicitLengthCharacter(struct descriptor *to, const struct descriptor *from,
                                            const char *file, int line) {
  assign(to, from, false);
}

// A contiguous copy of an array, for the time of a call.
void _FortranACopyInAssign(struct descriptor *temporary, const struct descriptor *array,
                           const char *file, int line) {
  make_copy(temporary, array);
}

// `array` is NULL for an INTENT(IN) argument.
void _FortranACopyOutAssign(const struct descriptor *array, struct descriptor *temporary,
                            const char *file, int line) {
  if (array)
    copy_elements(array, temporary);
  free(temporary->base);
  temporary->base = NULL;
}

// ASSOCIATED with a target. Nothing is associated with an array that has no elements.
bool _FortranAPointerIsAssociatedWith(const struct descriptor *pointer,
                                      const struct descriptor *target) {
  if (!target)
    return pointer->base != NULL;
  if (!pointer->base || pointer->base != target->base || pointer->rank != target->rank ||
      pointer->element_size != target->element_size || has_other_shape(pointer, target))
    return false;
  for (int axis = 0; axis < pointer->rank; axis++)
    if (pointer->dimensions[axis].stride != target->dimensions[axis].stride &&
        pointer->dimensions[axis].extent != 1)
      return false;
  return element_count(pointer) > 0;
}
