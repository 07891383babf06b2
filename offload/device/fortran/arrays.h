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

#endif
