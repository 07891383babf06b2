#include "flang/attachments.h"

#include "abi/clang/compiler.h"
#include "flang/descriptors.h"

static bool has_base(const struct map_list *list, size_t index, LLVMValueRef base) {
  return map_base_at(list, index) == base;
}

// Returns whether there was any. A literal that is no parameter does nothing.
static bool drop_attachments(const struct map_list *list, LLVMValueRef descriptor) {
  bool has_any = false;
  for (size_t index = 0; index < list->count; index++)
    if (map_type_at(list, index) == TYPE_ATTACH && has_base(list, index, descriptor)) {
      map_set_type(list, index, TYPE_LITERAL);
      has_any = true;
    }
  return has_any;
}

// Whether three items are a whole descriptor, its bytes as the one member, and its array.
static bool starts_descriptor(const struct map_list *list, size_t first) {
  size_t array = first + 2;
  if (map_is_member(list, first) || !map_is_member(list, first + 1) || map_is_member(list, array) ||
      map_type_at(list, array) & (TYPE_PARAMETER | TYPE_ATTACH | TYPE_LITERAL))
    return false;
  LLVMValueRef base = map_base_at(list, first);
  return base && has_base(list, array, base) && descriptor_words(list, first);
}

static void fold(const struct map_list *list, size_t first) {
  size_t array = first + 2;
  if (drop_attachments(list, map_base_at(list, first)))
    map_set_type(list, array,
                 map_type_at(list, array) | TYPE_POINTER_AND_OBJECT |
                     (uint64_t)(first + 1) << TYPE_PARENT_SHIFT);
}

void attachments_fold(LLVMModuleRef host) {
  struct map_lists lists = map_lists_in(host);
  FOR_EACH(list, &lists) {
    for (size_t first = 0; first + 2 < list->count; first++)
      if (starts_descriptor(list, first))
        fold(list, first);
  }
}
