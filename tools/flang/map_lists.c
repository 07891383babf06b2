#include "flang/map_lists.h"

#include "abi/clang/compiler.h"

// A construct's arrays are made in this order: sizes, types, names.
static bool is_array(LLVMValueRef global, const char *kind) {
  return global && after_prefix(ir_name(global), new_text(".offload_%s", kind));
}

// A kernel's types are stored in its record of arguments, shortly before the call.
static LLVMValueRef call_after(LLVMValueRef user) {
  for (LLVMValueRef next = LLVMIsAInstruction(user); next; next = LLVMGetNextInstruction(next))
    if (ir_callee(next) && after_prefix(ir_name(ir_callee(next)), "__tgt_target_"))
      return next;
  return NULL;
}

// The region's id is named .KERNEL.region_id.
static char *kernel_launched_by(LLVMValueRef call) {
  enum { REGION_ID = 4 };
  if (!ir_is_call_of(call, "__tgt_target_kernel"))
    return NULL;
  const char *id = ir_name(LLVMGetOperand(call, REGION_ID));
  return strndup(id + 1, strlen(id) - 1 - strlen(".region_id"));
}

struct map_lists map_lists_in(LLVMModuleRef module) {
  struct map_lists lists = {0};
  for (LLVMValueRef types = LLVMGetFirstGlobal(module); types; types = LLVMGetNextGlobal(types)) {
    LLVMValueRef names = LLVMGetNextGlobal(types);
    if (!is_array(types, "maptypes") || !is_array(names, "mapnames") || !LLVMGetFirstUse(types))
      continue;
    LLVMValueRef call = call_after(LLVMGetUser(LLVMGetFirstUse(types)));
    LLVMValueRef sizes = LLVMGetPreviousGlobal(types);
    if (call)
      *APPEND(&lists) = (struct map_list){is_array(sizes, "sizes") ? sizes : NULL,
                                          types,
                                          names,
                                          LLVMGetArrayLength2(LLVMGlobalGetValueType(types)),
                                          call,
                                          kernel_launched_by(call)};
  }
  return lists;
}

static LLVMValueRef element_of(LLVMValueRef array, size_t index) {
  return LLVMGetAggregateElement(LLVMGetInitializer(array), index);
}

uint64_t map_type_at(const struct map_list *list, size_t index) {
  return LLVMConstIntGetZExtValue(element_of(list->types, index));
}

bool map_is_member(const struct map_list *list, size_t index) {
  return index < list->count && map_type_at(list, index) >> TYPE_PARENT_SHIFT;
}

static LLVMValueRef store_into(LLVMValueRef array, size_t index) {
  struct values addresses = array ? ir_users(array) : (struct values){0};
  FOR_EACH(address, &addresses) {
    if (!LLVMIsAGetElementPtrInst(*address) || LLVMGetNumIndices(*address) != 2 ||
        LLVMConstIntGetZExtValue(LLVMGetOperand(*address, 2)) != index)
      continue;
    struct values users = ir_users(*address);
    FOR_EACH(user, &users) {
      if (LLVMIsAStoreInst(*user) && LLVMGetOperand(*user, 1) == *address)
        return *user;
    }
  }
  return NULL;
}

// If any size is computed, the constant ones are copied to the stack to join it.
static LLVMValueRef sizes_on_stack(const struct map_list *list) {
  LLVMUseRef use = list->sizes ? LLVMGetFirstUse(list->sizes) : NULL;
  return use && LLVMIsAMemCpyInst(LLVMGetUser(use)) ? LLVMGetOperand(LLVMGetUser(use), 0) : NULL;
}

LLVMValueRef map_size_at(const struct map_list *list, size_t index) {
  LLVMValueRef store = store_into(sizes_on_stack(list), index);
  return store ? LLVMGetOperand(store, 0) : NULL;
}

// A deferred construct's call gets a copy of the array, but the original is made just before the
// one for the sizes.
static LLVMValueRef array_on_stack(const struct map_list *list, const char *name,
                                   unsigned operand) {
  LLVMValueRef array = sizes_on_stack(list);
  while (array && !after_prefix(ir_name(array), name))
    array = LLVMGetPreviousInstruction(array);
  LLVMValueRef passed = list->kernel ? NULL : LLVMGetOperand(list->call, operand);
  return !array && passed && LLVMIsAGetElementPtrInst(passed) ? LLVMGetOperand(passed, 0) : array;
}

LLVMValueRef map_store_of_begin(const struct map_list *list, size_t index) {
  return store_into(array_on_stack(list, ".offload_ptrs", DATA_CALL_BEGINS), index);
}

LLVMValueRef map_base_at(const struct map_list *list, size_t index) {
  LLVMValueRef store =
      store_into(array_on_stack(list, ".offload_baseptrs", DATA_CALL_BASES), index);
  return store ? LLVMGetOperand(store, 0) : NULL;
}

void map_set_element(LLVMValueRef array, size_t index, LLVMValueRef value) {
  size_t count = LLVMGetArrayLength2(LLVMGlobalGetValueType(array));
  LLVMValueRef elements[count];
  for (size_t other = 0; other < count; other++)
    elements[other] = other == index ? value : element_of(array, other);
  LLVMSetInitializer(array, LLVMConstArray2(LLVMTypeOf(value), elements, count));
}

void map_set_type(const struct map_list *list, size_t index, uint64_t type) {
  map_set_element(list->types, index, ir_int64(type));
  // The end of `target data` has an array of its own if a `present` modifier must not apply there.
  LLVMValueRef next = LLVMGetNextGlobal(list->names);
  if (!list->kernel && next && after_prefix(ir_name(next), ".offload_maptypes"))
    map_set_element(next, index, ir_int64(type & ~TYPE_PRESENT));
}
