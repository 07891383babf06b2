// The constant arrays in which host code describes each construct's map items.
#pragma once

#include "flang/ir.h"

struct map_list {
  LLVMValueRef sizes, types, names; // global variables; no sizes if none is a constant
  size_t count;
  // The call into libomptarget. That of `target data` is the one at its start or its end.
  LLVMValueRef call;
  const char *kernel; // NULL for a data construct
};

// Operands of the call for a data construct.
enum { DATA_CALL_BASES = 3, DATA_CALL_BEGINS = 4 };

struct map_lists {
  struct map_list *items;
  size_t count, capacity;
};

struct map_lists map_lists_in(LLVMModuleRef module);

uint64_t map_type_at(const struct map_list *list, size_t index);
bool map_is_member(const struct map_list *list, size_t index);
// What the host code computes as an item's size, or NULL if that is a constant.
LLVMValueRef map_size_at(const struct map_list *list, size_t index);
// The instruction that stores the item's address, or NULL if that cannot be found.
LLVMValueRef map_store_of_begin(const struct map_list *list, size_t index);
// What the host code stores as the item's base, or NULL if that cannot be found.
LLVMValueRef map_base_at(const struct map_list *list, size_t index);

void map_set_type(const struct map_list *list, size_t index, uint64_t type);
// For any of the three arrays.
void map_set_element(LLVMValueRef array, size_t index, LLVMValueRef value);
