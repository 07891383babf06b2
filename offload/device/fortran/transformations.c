// The transformational intrinsics that flang does not expand in line. The caller has given each
// result its rank and type, and frees its memory.
#include "fortran/arrays.h"

static int64_t number_at(const struct descriptor *numbers, size_t index) {
  return integer_at(element_at(numbers, index), numbers->element_size);
}

static bool is_true_at(const struct descriptor *mask, size_t index) {
  return !mask || number_at(mask, index) != 0;
}

static void make_like(struct descriptor *result, const struct descriptor *source) {
  require_plain_elements(source);
  result->element_size = source->element_size;
  give_memory(result);
}

// How far apart two neighbours along the axis are, in Fortran's order of elements.
static size_t step_along(const struct descriptor *array, int axis) {
  size_t step = 1;
  while (axis-- > 0)
    step *= array->dimensions[axis].extent;
  return step;
}

static int axis_of(int dim, int rank) {
  if (dim < 1 || dim > rank)
    fail_with_text("DIM is not a dimension of the array");
  return dim - 1;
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

// ---- FINDLOC ----------------------------------------------------------------------------------

static double as_real(const struct descriptor *array, size_t index) {
  if (type_is_integer(array->type))
    return (double)number_at(array, index);
  if (array->type != TYPE_REAL_4 && array->type != TYPE_REAL_8)
    fail_with_text("FINDLOC in a target region takes only integers, reals and logicals");
  return real_at(element_at(array, index), array->element_size);
}

struct location_search {
  const struct descriptor *array, *value, *mask;
  bool from_end;
};

static bool matches(const struct location_search *search, size_t index) {
  if (!is_true_at(search->mask, index))
    return false;
  if (type_is_logical(search->array->type))
    return is_true_at(search->array, index) == is_true_at(search->value, 0);
  if (type_is_integer(search->array->type) && type_is_integer(search->value->type))
    return number_at(search->array, index) == number_at(search->value, 0);
  return as_real(search->array, index) == as_real(search->value, 0);
}

// Among `count` elements that lie `step` apart. The position counts from 1, and is 0 for none.
static size_t find_position(const struct location_search *search, size_t first, size_t step,
                            size_t count) {
  for (size_t tried = 0; tried < count; tried++) {
    size_t at = search->from_end ? count - 1 - tried : tried;
    if (matches(search, first + at * step))
      return at + 1;
  }
  return 0;
}

static void set_number(const struct descriptor *numbers, size_t index, uint64_t value) {
  for (size_t byte = 0; byte < numbers->element_size; byte++, value >>= 8)
    element_at(numbers, index)[byte] = (char)value;
}

void _FortranAFindloc(struct descriptor *result, const struct descriptor *array,
                      const struct descriptor *value, int kind, const char *file, int line,
                      const struct descriptor *mask, bool from_end) {
  set_extent(result, 0, array->rank);
  give_memory(result);
  struct location_search search = {array, value, mask, from_end};
  size_t position = find_position(&search, 0, 1, element_count(array));
  for (int axis = 0; axis < array->rank; axis++)
    set_number(result, axis,
               position
                   ? (position - 1) / step_along(array, axis) % array->dimensions[axis].extent + 1
                   : 0);
}

void _FortranAFindlocDim(struct descriptor *result, const struct descriptor *array,
                         const struct descriptor *value, int kind, int dim, const char *file,
                         int line, const struct descriptor *mask, bool from_end) {
  int searched = axis_of(dim, array->rank);
  for (int axis = 0; axis < result->rank; axis++)
    set_extent(result, axis, array->dimensions[axis + (axis >= searched)].extent);
  give_memory(result);
  struct location_search search = {array, value, mask, from_end};
  size_t step = step_along(array, searched);
  size_t count = array->dimensions[searched].extent;
  for (size_t index = 0; index < element_count(result); index++)
    set_number(result, index,
               find_position(&search, index % step + index / step * count * step, step, count));
}
