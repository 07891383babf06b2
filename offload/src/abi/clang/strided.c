#include "abi/clang/strided.h"

#include "base/info.h"
#include "mapping/section.h"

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
  uint64_t parent = arguments->types[index] >> TYPE_PARENT_SHIFT;
  for (uint32_t other = 0; other < arguments->count; other++)
    if (other != index && arguments->types[other] >> TYPE_PARENT_SHIFT == parent)
      return NULL;
  return arguments->begins[parent - 1];
}

static char *first_byte(const struct map_arguments *arguments, uint32_t index,
                        const struct dimension *element) {
  uint64_t type = arguments->types[index];
  char *base = arguments->bases[index];
  size_t offset = first_offset(arguments->begins[index], element);
  if (type & TYPE_POINTER_AND_OBJECT)
    return *(char **)base + offset;
  return type >> TYPE_PARENT_SHIFT ? start_of_member(arguments, index) : base + offset;
}

failure strided_decode(struct items *items, const struct map_arguments *arguments, uint32_t index,
                       uint32_t modifiers, const char *name) {
  const struct dimension *outermost = arguments->begins[index];
  const struct dimension *element = find_element(outermost, arguments->sizes[index]);
  char *begin = element ? first_byte(arguments, index, element) : NULL;
  if (!begin)
    return fail("cannot update %s: the compiler does not say where this section of a member lies; "
                "name the array through a pointer",
                label_variable(name).text);
  struct section section = section_of_one_run(begin, element->stride);
  for (const struct dimension *dimension = element; dimension-- > outermost;) {
    if (!dimension->count || !element->stride)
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
