// The intrinsics that reduce an array or one of its dimensions, and that flang does not expand in
// line. The caller has given each result its rank and type, and frees its memory.
#include "fortran/arrays.h"
#include "fortran/real_functions.h"

// The elements that are reduced to one value, by their indexes in Fortran's order.
struct strand {
  size_t first, step, count;
};

static struct strand whole_of(const struct descriptor *array) {
  return (struct strand){0, 1, element_count(array)};
}

// For the result's element with this index.
static struct strand strand_for(const struct descriptor *array, int dim, size_t index) {
  size_t step = step_along(array, dim - 1);
  size_t count = array->dimensions[dim - 1].extent;
  return (struct strand){index % step + index / step * count * step, step, count};
}

static void make_reduced(struct descriptor *result, const struct descriptor *array, int dim) {
  int reduced = axis_of(dim, array->rank);
  for (int axis = 0; axis < result->rank; axis++)
    set_extent(result, axis, array->dimensions[axis + (axis >= reduced)].extent);
  give_memory(result);
}

static void set_number(const struct descriptor *numbers, size_t index, uint64_t value) {
  for (size_t byte = 0; byte < numbers->element_size; byte++, value >>= 8)
    element_at(numbers, index)[byte] = (char)value;
}

// ---- NORM2 ------------------------------------------------------------------------------------

static double real_in(const struct descriptor *array, struct strand strand, size_t at) {
  return real_at(element_at(array, strand.first + at * strand.step), array->element_size);
}

// The largest element scales the others, whose squares could overflow.
static double norm_of(const struct descriptor *array, struct strand strand) {
  double largest = 0;
  for (size_t at = 0; at < strand.count; at++)
    largest = fmax(largest, fabs(real_in(array, strand, at)));
  double unit = largest > 0 && isfinite(largest) ? largest : 1;
  double sum = 0;
  for (size_t at = 0; at < strand.count; at++) {
    double part = real_in(array, strand, at) / unit;
    sum += part * part;
  }
  return unit * sqrt(sum);
}

double _FortranANorm2_8(const struct descriptor *array, const char *file, int line, int dim) {
  return norm_of(array, whole_of(array));
}

float _FortranANorm2_4(const struct descriptor *array, const char *file, int line, int dim) {
  return (float)norm_of(array, whole_of(array));
}

void _FortranANorm2Dim(struct descriptor *result, const struct descriptor *array, int dim,
                       const char *file, int line) {
  make_reduced(result, array, dim);
  for (size_t index = 0; index < element_count(result); index++) {
    double norm = norm_of(array, strand_for(array, dim, index));
    if (result->element_size == sizeof(float))
      ((float *)result->base)[index] = (float)norm;
    else
      ((double *)result->base)[index] = norm;
  }
}

// ---- IALL, IANY, IPARITY and PARITY -----------------------------------------------------------

// Spelt as in the names of the entry points.
enum bit_operation { IAll, IAny, IParity };

static int64_t combine_bits(enum bit_operation operation, const struct descriptor *array,
                            const struct descriptor *mask, struct strand strand) {
  int64_t bits = operation == IAll ? -1 : 0;
  for (size_t at = 0, index = strand.first; at < strand.count; at++, index += strand.step) {
    if (!is_true_at(mask, index))
      continue;
    int64_t next =
        type_is_logical(array->type) ? is_true_at(array, index) : number_at(array, index);
    if (operation == IAll)
      bits &= next;
    else
      bits = operation == IAny ? bits | next : bits ^ next;
  }
  return bits;
}

#define DEFINE_FOR_KIND(name, kind, type)                                                          \
  type _FortranA##name##kind(const struct descriptor *array, const char *file, int line, int dim,  \
                             const struct descriptor *mask) {                                      \
    return (type)combine_bits(name, array, mask, whole_of(array));                                 \
  }

#define DEFINE_BIT_REDUCTION(name)                                                                 \
  DEFINE_FOR_KIND(name, 1, int8_t)                                                                 \
  DEFINE_FOR_KIND(name, 2, int16_t)                                                                \
  DEFINE_FOR_KIND(name, 4, int32_t)                                                                \
  DEFINE_FOR_KIND(name, 8, int64_t)                                                                \
  void _FortranA##name##Dim(struct descriptor *result, const struct descriptor *array, int dim,    \
                            const char *file, int line, const struct descriptor *mask) {           \
    make_reduced(result, array, dim);                                                              \
    for (size_t index = 0; index < element_count(result); index++)                                 \
      set_number(result, index, combine_bits(name, array, mask, strand_for(array, dim, index)));   \
  }

DEFINE_BIT_REDUCTION(IAll)
DEFINE_BIT_REDUCTION(IAny)
DEFINE_BIT_REDUCTION(IParity)

bool _FortranAParity(const struct descriptor *array, const char *file, int line, int dim) {
  return combine_bits(IParity, array, NULL, whole_of(array));
}

void _FortranAParityDim(struct descriptor *result, const struct descriptor *array, int dim,
                        const char *file, int line) {
  _FortranAIParityDim(result, array, dim, file, line, NULL);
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

// The position counts from 1, and is 0 for none.
static size_t find_position(const struct location_search *search, struct strand strand) {
  for (size_t tried = 0; tried < strand.count; tried++) {
    size_t at = search->from_end ? strand.count - 1 - tried : tried;
    if (matches(search, strand.first + at * strand.step))
      return at + 1;
  }
  return 0;
}

void _FortranAFindloc(struct descriptor *result, const struct descriptor *array,
                      const struct descriptor *value, int kind, const char *file, int line,
                      const struct descriptor *mask, bool from_end) {
  set_extent(result, 0, array->rank);
  give_memory(result);
  struct location_search search = {array, value, mask, from_end};
  size_t position = find_position(&search, whole_of(array));
  for (int axis = 0; axis < array->rank; axis++)
    set_number(result, axis,
               position
                   ? (position - 1) / step_along(array, axis) % array->dimensions[axis].extent + 1
                   : 0);
}

void _FortranAFindlocDim(struct descriptor *result, const struct descriptor *array,
                         const struct descriptor *value, int kind, int dim, const char *file,
                         int line, const struct descriptor *mask, bool from_end) {
  make_reduced(result, array, dim);
  struct location_search search = {array, value, mask, from_end};
  for (size_t index = 0; index < element_count(result); index++)
    set_number(result, index, find_position(&search, strand_for(array, dim, index)));
}
