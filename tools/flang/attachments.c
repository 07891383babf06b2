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

// The items are the whole descriptor, its bytes as the one member, and the array.
static void fold_if_descriptor(const struct map_list *list, size_t first) {
  size_t array = first + 2;
  LLVMValueRef descriptor = map_base_at(list, first);
  if (!descriptor || map_is_member(list, first) || !map_is_member(list, first + 1) ||
      map_is_member(list, array) || !has_base(list, array, descriptor) ||
      map_type_at(list, array) & (TYPE_PARAMETER | TYPE_ATTACH | TYPE_LITERAL) ||
      !descriptor_words(list, first) || !drop_attachments(list, descriptor))
    return;
  map_set_type(list, array,
               map_type_at(list, array) | TYPE_POINTER_AND_OBJECT |
                   (uint64_t)(first + 1) << TYPE_PARENT_SHIFT);
}

void attachments_fold(LLVMModuleRef host) {
  struct map_lists lists = map_lists_in(host);
  FOR_EACH(list, &lists) {
    for (size_t first = 0; first + 2 < list->count; first++)
      fold_if_descriptor(list, first);
  }
}
