// What the device memory routines share with their asynchronous forms.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// One side of omp_target_memcpy_rect.
struct array_part {
  const size_t *offsets;
  const size_t *dimensions;
};

// Whether the volume lies within the array, whose elements have that many bytes.
bool array_part_fits(struct array_part part, const size_t *volume, int dimension_count,
                     size_t bytes);
