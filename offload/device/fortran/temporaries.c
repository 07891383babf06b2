// Storage that grows while a statement runs: for an array constructor of unknown length, and for
// what FORALL, WHERE and an assignment with a vector subscript save before they assign.
#include "fortran/arrays.h"

// Returns a block of `size` bytes that starts with the first `used` of the old one.
static void *enlarged(void *old, size_t used, size_t size) {
  char *block = require_memory(size);
  copy_element(block, used, old, used);
  free(old);
  return block;
}

// ---- Array constructors -----------------------------------------------------------------------

struct constructor {
  struct descriptor *array;
  size_t count, capacity; // in elements
  bool takes_length;      // of characters, from the first value
};
_Static_assert(sizeof(struct constructor) <= 80, "flang reserves this much");

// An array that has memory has room for all the values.
void _FortranAInitArrayConstructorVector(struct constructor *constructor, struct descriptor *array,
                                         bool takes_length, const char *file, int line) {
  require_plain_elements(array);
  *constructor =
      (struct constructor){array, 0, array->base ? element_count(array) : 0, takes_length};
}

static void add_value(struct constructor *constructor, const char *value, size_t size) {
  struct descriptor *array = constructor->array;
  size_t index = constructor->count++;
  if (index == constructor->capacity) {
    constructor->capacity = MAX(2 * constructor->count, element_count(array));
    array->base = enlarged(array->base, index * array->element_size,
                           constructor->capacity * array->element_size);
    array->dimensions->lower = 1;
    array->dimensions->stride = (int64_t)array->element_size;
  }
  array->dimensions->extent = MAX(array->dimensions->extent, (int64_t)constructor->count);
  copy_element(element_at(array, index), array->element_size, value, size);
}

void _FortranAPushArrayConstructorValue(struct constructor *constructor,
                                        const struct descriptor *values) {
  if (constructor->takes_length && !constructor->array->base)
    constructor->array->element_size = values->element_size;
  for (size_t index = 0; index < element_count(values); index++)
    add_value(constructor, element_at(values, index), values->element_size);
}

void _FortranAPushArrayConstructorSimpleScalar(struct constructor *constructor, const void *value) {
  add_value(constructor, value, constructor->array->element_size);
}

// ---- Stacks of descriptors, and of descriptors with copies of their values --------------------

struct saved_arrays {
  struct descriptor **items;
  size_t count, capacity;
};

void *_FortranACreateDescriptorStack(const char *file, int line) {
  struct saved_arrays *stack = require_memory(sizeof *stack);
  *stack = (struct saved_arrays){0};
  return stack;
}

static struct descriptor *push_room_for(struct saved_arrays *stack,
                                        const struct descriptor *array) {
  if (stack->count == stack->capacity) {
    stack->capacity = 2 * stack->count + 1;
    stack->items =
        (struct descriptor **)enlarged((void *)stack->items, stack->count * sizeof *stack->items,
                                       stack->capacity * sizeof *stack->items);
  }
  return stack->items[stack->count++] = require_memory(descriptor_size(array));
}

void _FortranAPushDescriptor(struct saved_arrays *stack, const struct descriptor *array) {
  copy_descriptor(push_room_for(stack, array), array);
}

void _FortranADescriptorAt(const struct saved_arrays *stack, uint64_t index,
                           struct descriptor *result) {
  copy_descriptor(result, stack->items[index]);
}

void _FortranADestroyDescriptorStack(struct saved_arrays *stack) {
  for (size_t index = 0; index < stack->count; index++)
    free(stack->items[index]);
  free((void *)stack->items);
  free(stack);
}

void *_FortranACreateValueStack(const char *file, int line) {
  return _FortranACreateDescriptorStack(file, line);
}

void _FortranAPushValue(struct saved_arrays *stack, const struct descriptor *array) {
  require_plain_elements(array);
  make_copy(push_room_for(stack, array), array);
}

void _FortranAValueAt(const struct saved_arrays *stack, uint64_t index, struct descriptor *result) {
  _FortranADescriptorAt(stack, index, result);
}

void _FortranADestroyValueStack(struct saved_arrays *stack) {
  for (size_t index = 0; index < stack->count; index++)
    free(stack->items[index]->base);
  _FortranADestroyDescriptorStack(stack);
}
