#include "mapping/strided.h"

#include "base/info.h"

enum { MOST_DIMENSIONS = 16, PARENT_SHIFT = 48 };

// In place of the section's address clang passes these, outermost first. The stride is the step
// times the size of the dimension's elements. The last one describes a single element.
struct dimension {
  uint64_t offset, count, stride;
};

static bool is_element(const struct dimension *dimension) {
  return dimension->offset == 0 && dimension->count == 1;
}

// The element's dimension, or NULL. In place of a size clang passes the number of dimensions if
// the innermost length is a constant, and otherwise that length in bytes.
static const struct dimension *find_element(const struct dimension *dimensions, uint64_t size) {
  for (uint64_t count = 2; count <= MOST_DIMENSIONS; count++) {
    const struct dimension *last = &dimensions[count - 1];
    if (!is_element(last))
      continue;
    if (size == count)
      return last;
    // A short column of bytes can be read either way.
    if (size == last[-1].count * last->stride && !(size == count + 1 && is_element(last + 1)))
      return last;
  }
  return NULL;
}

// Only in the innermost dimension can the step be told from the size. Elsewhere it is taken as 1.
static size_t first_offset(const struct dimension *dimension, const struct dimension *element) {
  size_t offset = 0;
  for (; dimension < element; dimension++)
    offset += dimension->offset * (dimension + 1 == element ? element : dimension)->stride;
  return offset;
}

// A member's base is that of its whole structure. But the structure has an argument too, which
// begins at the first element of its lowest member. NULL if that may be another member.
static char *start_of_member(const struct map_arguments *arguments, uint32_t index) {
  uint64_t parent = arguments->types[index] >> PARENT_SHIFT;
  for (uint32_t other = 0; other < arguments->count; other++)
    if (other != index && arguments->types[other] >> PARENT_SHIFT == parent)
      return NULL;
  return arguments->begins[parent - 1];
}

static void add_runs(struct items *items, struct item run, const struct dimension *dimension,
                     const struct dimension *element) {
  if (dimension == element || (dimension + 1 == element && dimension->stride == element->stride)) {
    run.base = run.begin;
    run.size = dimension->count * element->stride;
    if (run.size)
      *items_append(items) = run;
    return;
  }
  for (uint64_t index = 0; index < dimension->count; index++, run.begin += dimension->stride)
    add_runs(items, run, dimension + 1, element);
}

failure strided_expand(struct items *items, const struct map_arguments *arguments, uint32_t index) {
  uint64_t type = arguments->types[index];
  const struct dimension *dimensions = arguments->begins[index];
  const struct dimension *element = find_element(dimensions, arguments->sizes[index]);
  struct item run = {.type = type & ~MAP_POINTER_AND_OBJECT,
                     .role = ITEM_STORAGE,
                     .name = arguments->names ? arguments->names[index] : NULL,
                     .argument = -1};
  char *base = arguments->bases[index];
  if (element && type & MAP_POINTER_AND_OBJECT)
    run.begin = *(char **)base + first_offset(dimensions, element);
  else if (element && type >> PARENT_SHIFT)
    run.begin = start_of_member(arguments, index);
  else if (element)
    run.begin = base + first_offset(dimensions, element);
  if (!run.begin)
    return fail("cannot update %s: the compiler does not say where this section of a member lies; "
                "name the array through a pointer",
                label_variable(run.name).text);
  add_runs(items, run, dimensions, element);
  return NULL;
}
