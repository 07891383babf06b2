#include "abi/clang/strided.h"

#include "abi/clang/release.h"
#include "base/info.h"
#include "mapping/section.h"

// In place of the section's address clang passes these, outermost first. The stride is the step
// times the size of the dimension's elements. The last one describes a single element: up
// to clang 22 as one of its size, and from 23 on as so many bytes.
struct dimension {
  uint64_t offset, count, stride;
};

static bool is_element(const struct dimension *dimension) {
  return dimension->offset == 0 && dimension->count == 1;
}

// The element's dimension, or NULL. In place of a size clang passes the number of dimensions if
// the innermost length is a constant, and otherwise that length in bytes.
static const struct dimension *find_element(const struct dimension *dimensions, uint64_t size) {
  for (uint64_t count = 2; count <= SECTION_MAX_RANK; count++) {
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

struct shape {
  const struct dimension *element; // NULL if it cannot be found
  size_t element_size;
  size_t offset; // of the first element, in bytes
};

// Only in the innermost dimension can the step be told from the size. Elsewhere it is taken as 1.
static struct shape shape_from_indices(const struct dimension *dimension, uint64_t size) {
  const struct dimension *element = find_element(dimension, size);
  if (!element)
    return (struct shape){0};
  size_t offset = 0;
  for (; dimension < element; dimension++)
    offset += dimension->offset * (dimension + 1 == element ? element : dimension)->stride;
  return (struct shape){element, element->stride, offset};
}

static struct shape shape_from_bytes(const struct dimension *dimension, uint64_t count) {
  if (count < 2 || count > SECTION_MAX_RANK)
    return (struct shape){0};
  const struct dimension *element = &dimension[count - 1];
  size_t offset = 0;
  for (; dimension < element; dimension++)
    offset += dimension->offset;
  return (struct shape){element, element->count, offset};
}

// For an array of bytes the two forms look alike. The types are constants in the caller's file.
static struct shape shape_of(const struct map_arguments *arguments, uint32_t index) {
  return release_has_byte_offsets_at(arguments->types)
             ? shape_from_bytes(arguments->begins[index], arguments->sizes[index])
             : shape_from_indices(arguments->begins[index], arguments->sizes[index]);
}

// A member's base is that of its whole structure. But the structure has an argument too, which
// begins at the first element of its lowest member. NULL if that may be another member.
static char *start_of_member(const struct map_arguments *arguments, uint32_t index) {
  uint64_t parent = arguments->types[index] >> TYPE_PARENT_SHIFT;
  for (uint32_t other = 0; other < arguments->count; other++)
    if (other != index && arguments->types[other] >> TYPE_PARENT_SHIFT == parent)
      return NULL;
  return arguments->begins[parent - 1];
}

static char *first_byte(const struct map_arguments *arguments, uint32_t index, size_t offset) {
  uint64_t type = arguments->types[index];
  char *base = arguments->bases[index];
  if (type & TYPE_POINTER_AND_OBJECT)
    return *(char **)base + offset;
  return type >> TYPE_PARENT_SHIFT ? start_of_member(arguments, index) : base + offset;
}

failure strided_decode(struct items *items, const struct map_arguments *arguments, uint32_t index,
                       uint32_t modifiers, const char *name) {
  const struct dimension *outermost = arguments->begins[index];
  struct shape shape = shape_of(arguments, index);
  char *begin = shape.element ? first_byte(arguments, index, shape.offset) : NULL;
  if (!begin)
    return fail("cannot update %s: the compiler does not say where this section of a member lies; "
                "name the array through a pointer",
                label_variable(name).text);
  struct section section = section_of_one_run(begin, shape.element_size);
  for (const struct dimension *dimension = shape.element; dimension-- > outermost;) {
    if (!dimension->count || !shape.element_size)
      return NULL;
    if (!section_repeat(&section, dimension->count, (ptrdiff_t)dimension->stride))
      return fail("cannot update %s: its length of %td is negative or too large",
                  label_variable(name).text, (ptrdiff_t)dimension->count);
  }
  struct bytes extent = section.extent;
  struct item *item =
      items_add(items, ITEM_STORAGE, modifiers, extent.begin, extent.begin, extent.size, name);
  if (section.rank)
    item->section = host_duplicate(&section, sizeof section);
  return NULL;
}
