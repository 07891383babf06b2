// Copying arrays, and making new ones on the heap.
#ifndef TOMTE_FORTRAN_ARRAYS_H
#define TOMTE_FORTRAN_ARRAYS_H

#include "fortran/descriptor.h"

// Only characters can differ in size, and they are padded with blanks.
void copy_element(char *to, size_t to_size, const char *from, size_t from_size);
void copy_one(const struct descriptor *to, size_t to_index, const struct descriptor *from,
              size_t from_index);
// `from` has as many elements, or is a scalar.
void copy_elements(const struct descriptor *to, const struct descriptor *from);
void copy_descriptor(struct descriptor *to, const struct descriptor *from);
// Ends the program if copying the bytes of the array's elements would not do.
void require_plain_elements(const struct descriptor *array);

// Returns the size of the whole.
size_t make_strides_contiguous(struct descriptor *array);
// For the extents and the size of an element that the descriptor has.
void give_memory(struct descriptor *array);
// Fills in the descriptor of a new, contiguous copy of the array.
void make_copy(struct descriptor *copy, const struct descriptor *array);

static inline void set_extent(struct descriptor *array, int axis, int64_t extent) {
  array->dimensions[axis] = (struct dimension){1, MAX(extent, (int64_t)0), 0};
}

static inline void take_shape(struct descriptor *array, const struct descriptor *model) {
  for (int axis = 0; axis < model->rank; axis++)
    set_extent(array, axis, model->dimensions[axis].extent);
}

static inline int64_t number_at(const struct descriptor *numbers, size_t index) {
  return integer_at(element_at(numbers, index), numbers->element_size);
}

static inline bool is_true_at(const struct descriptor *mask, size_t index) {
  return !mask || number_at(mask, index) != 0;
}

// How far apart two neighbours along the axis are, in Fortran's order of elements.
static inline size_t step_along(const struct descriptor *array, int axis) {
  size_t step = 1;
  while (axis-- > 0)
    step *= array->dimensions[axis].extent;
  return step;
}

static inline int axis_of(int dim, int rank) {
  if (dim < 1 || dim > rank)
    fail_with_text("DIM is not a dimension of the array");
  return dim - 1;
}

#endif
