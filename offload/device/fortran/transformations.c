// The transformational intrinsics that flang does not expand in line. The caller has given each
// result its rank and type, and frees its memory.
#include "fortran/arrays.h"

static void make_like(struct descriptor *result, const struct descriptor *source) {
  require_plain_elements(source);
  result->element_size = source->element_size;
  give_memory(result);
}

void _FortranASpread(struct descriptor *result, const struct descriptor *source, int dim,
                     int64_t copies, const char *file, int line) {
  int added = axis_of(dim, result->rank);
  for (int axis = 0; axis < result->rank; axis++)
    set_extent(result, axis,
               axis == added ? copies : source->dimensions[axis - (axis > added)].extent);
  make_like(result, source);
  size_t step = step_along(result, added);
  for (size_t index = 0; index < element_count(result); index++)
    copy_one(result, index, source, index % step + index / step / copies * step);
}

void _FortranAPack(struct descriptor *result, const struct descriptor *source,
                   const struct descriptor *mask, const struct descriptor *rest, const char *file,
                   int line) {
  size_t count = 0;
  for (size_t index = 0; index < element_count(source); index++)
    count += is_true_at(mask, index);
  if (rest && element_count(rest) < count)
    fail_with_text("the VECTOR of PACK is shorter than the result");
  set_extent(result, 0, (int64_t)(rest ? element_count(rest) : count));
  make_like(result, source);
  if (rest)
    copy_elements(result, rest);
  for (size_t index = 0, packed = 0; packed < count; index++)
    if (is_true_at(mask, index))
      copy_one(result, packed++, source, index);
}

void _FortranAUnpack(struct descriptor *result, const struct descriptor *values,
                     const struct descriptor *mask, const struct descriptor *others,
                     const char *file, int line) {
  take_shape(result, mask);
  make_like(result, values);
  copy_elements(result, others);
  for (size_t index = 0, used = 0; index < element_count(result); index++) {
    if (!is_true_at(mask, index))
      continue;
    if (used == element_count(values))
      fail_with_text("the VECTOR of UNPACK is shorter than its MASK needs");
    copy_one(result, index, values, used++);
  }
}

// Where the element with this index goes, if the axes are filled in the given order.
static size_t place_in_order(const struct descriptor *array, size_t index,
                             const struct descriptor *order) {
  size_t place = 0;
  for (int turn = 0; turn < array->rank; turn++) {
    int axis = order ? axis_of((int)number_at(order, turn), array->rank) : turn;
    place += index % array->dimensions[axis].extent * step_along(array, axis);
    index /= array->dimensions[axis].extent;
  }
  return place;
}

void _FortranAReshape(struct descriptor *result, const struct descriptor *source,
                      const struct descriptor *shape, const struct descriptor *padding,
                      const struct descriptor *order, const char *file, int line) {
  for (int axis = 0; axis < result->rank; axis++)
    set_extent(result, axis, number_at(shape, axis));
  make_like(result, source);
  size_t given = element_count(source);
  for (size_t index = 0; index < element_count(result); index++) {
    size_t place = place_in_order(result, index, order);
    if (index < given)
      copy_one(result, place, source, index);
    else if (padding && element_count(padding))
      copy_one(result, place, padding, (index - given) % element_count(padding));
    else
      fail_with_text("the SOURCE of RESHAPE has too few elements, and there is no PAD");
  }
}

void _FortranATransferSize(struct descriptor *result, const struct descriptor *source,
                           const struct descriptor *mold, const char *file, int line,
                           int64_t count) {
  if (result->rank)
    set_extent(result, 0, count);
  result->element_size = mold->element_size;
  give_memory(result);
  size_t room = element_count(result) * result->element_size;
  size_t size = source->element_size;
  for (size_t index = 0; index < element_count(source) && index * size < room; index++) {
    size_t part = MIN(size, room - index * size);
    copy_element(result->base + index * size, part, element_at(source, index), part);
  }
}

void _FortranATransfer(struct descriptor *result, const struct descriptor *source,
                       const struct descriptor *mold, const char *file, int line) {
  size_t bytes = element_count(source) * source->element_size;
  size_t unit = mold->element_size ?: 1;
  _FortranATransferSize(result, source, mold, file, line, (int64_t)((bytes + unit - 1) / unit));
}
