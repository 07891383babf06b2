#include "flang/descriptors.h"

#include "abi/clang/compiler.h"
#include "flang/kernels.h"

#include <assert.h>

// Each note is a kernel's name, the index of a parameter, and the number of words.
#define NOTES "tomte.descriptors"

// A kernel's parameters may take 4 KiB.
enum { MOST_PARAMETERS = 4096 / WORD_SIZE - 1 };

// {address, element size, version, rank, type, attribute, flags, ...}
static bool is_descriptor(LLVMTypeRef type) {
  LLVMTypeRef byte = LLVMInt8TypeInContext(context);
  LLVMTypeRef header[] = {pointer_type, int64_type, int32_type, byte, byte, byte, byte};
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMIsLiteralStruct(type) ||
      LLVMCountStructElementTypes(type) < COUNT_OF(header))
    return false;
  for (unsigned index = 0; index < COUNT_OF(header); index++)
    if (LLVMStructGetTypeAtIndex(type, index) != header[index])
      return false;
  return true;
}

// The type shows in the variable, or in the size, which is (&item + 1) - &item. NULL if in neither.
static LLVMTypeRef type_of_item(const struct map_list *list, size_t index) {
  LLVMValueRef store = map_store_of_begin(list, index);
  LLVMValueRef value = store ? LLVMGetOperand(store, 0) : NULL;
  if (value && LLVMIsAGlobalVariable(value))
    return LLVMGlobalGetValueType(value);
  if (value && LLVMIsAAllocaInst(value))
    return LLVMGetAllocatedType(value);
  static const LLVMOpcode steps[] =
#if LLVM_VERSION_MAJOR >= 23
      {LLVMSub, LLVMPtrToAddr};
#else
      {LLVMSDiv, LLVMSub, LLVMPtrToInt};
#endif
  value = map_size_at(list, index);
  for (size_t step = 0; value && step < COUNT_OF(steps); step++)
    value = LLVMGetInstructionOpcode(value) == steps[step] ? LLVMGetOperand(value, 0) : NULL;
  return value && LLVMIsAGetElementPtrInst(value) ? LLVMGetGEPSourceElementType(value) : NULL;
}

size_t descriptor_words(const struct map_list *list, size_t index) {
  LLVMTypeRef type = type_of_item(list, index);
  return type && is_descriptor(type)
             ? ir_size_of(LLVMGetGlobalParent(list->types), type) / WORD_SIZE
             : 0;
}

// The members must be pieces of the descriptor and then the array.
static bool is_plain_group(const struct map_list *list, size_t first, size_t end) {
  for (size_t index = first; index < end; index++) {
    uint64_t type = map_type_at(list, index);
    if (type & (TYPE_PRIVATE | TYPE_LITERAL | TYPE_ATTACH) ||
        ((type & TYPE_POINTER_AND_OBJECT) != 0) != (index == end - 1))
      return false;
  }
  return true;
}

static void note_parameter(const struct map_list *list, size_t parameter, size_t words) {
  LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, list->kernel, strlen(list->kernel)),
                              LLVMValueAsMetadata(ir_int64(parameter)),
                              LLVMValueAsMetadata(ir_int64(words))};
  LLVMAddNamedMetadataOperand(
      LLVMGetGlobalParent(list->types), NOTES,
      LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, COUNT_OF(fields))));
}

static LLVMValueRef load_pointer(LLVMValueRef address) {
  return LLVMBuildLoad2(builder, pointer_type, address, "");
}

// Within use_device_addr, host code reads the descriptor at the address that comes back in the
// array of bases, and a GPU's memory would not do. So it gets a copy of the host's descriptor, with
// the device address that comes back for the array.
static void return_copy(const struct map_list *list, size_t first, size_t end, size_t words) {
  struct values calls = ir_users(list->types);
  FOR_EACH(call, &calls) {
    if (!ir_is_call_of(*call, "__tgt_target_data_begin_mapper"))
      continue;
    LLVMValueRef bases = LLVMGetOperand(*call, DATA_CALL_BASES);
    LLVMPositionBuilderBefore(builder, *call);
    LLVMValueRef copy = ir_local(LLVMArrayType2(int64_type, words));
    LLVMValueRef begin = ir_word_at(LLVMGetOperand(*call, DATA_CALL_BEGINS), first);
    LLVMBuildMemCpy(builder, copy, WORD_SIZE, load_pointer(begin), WORD_SIZE,
                    ir_int64(words * WORD_SIZE));
    if (end == first + 1) {
      // An assumed-shape array has only its descriptor's item, which becomes a use_device_ptr.
      LLVMBuildStore(builder, load_pointer(copy), begin);
      LLVMBuildStore(builder, load_pointer(copy), ir_word_at(bases, first));
      LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(*call));
      LLVMBuildStore(builder, load_pointer(ir_word_at(bases, first)), copy);
    } else {
      // The array's base is the first word of the descriptor, so the result goes there.
      LLVMBuildStore(builder, copy, begin);
    }
    for (size_t index = first; index < end; index++)
      LLVMBuildStore(builder, copy, ir_word_at(bases, index));
  }
}

static void mark_use_device_addr(const struct map_list *list, size_t first, size_t end,
                                 size_t words) {
  uint64_t types = 0;
  for (size_t index = first; index < end; index++)
    types |= map_type_at(list, index);
  if (!(types & TYPE_RETURN) || !list->sizes)
    return;
  if (end == first + 1)
    map_set_element(list->sizes, first, ir_int64(0));
  map_set_type(list, end - 1, (end == first + 1 ? 0 : map_type_at(list, end - 1)) | TYPE_RETURN);
  return_copy(list, first, end, words);
}

// A deferred kernel is launched by a task, maybe after the routine that holds the descriptor has
// returned. So the task gets a copy on the heap. libomptarget frees that once it has read it, which
// may be after the call, unless it leaves the region to the host.
static void copy_for_task(const struct map_list *list, size_t first, size_t words) {
  enum { KERNEL_ARGUMENTS = 5 };
  LLVMValueRef store = map_store_of_begin(list, first);
  if (!store || ir_function_of(store) == ir_function_of(list->call))
    return;
  LLVMValueRef size = ir_int64(words * WORD_SIZE);
  LLVMPositionBuilderBefore(builder, store);
  LLVMValueRef copy = IR_CALL(pointer_type, "malloc", size);
  LLVMBuildMemCpy(builder, copy, WORD_SIZE, LLVMGetOperand(store, 0), WORD_SIZE, size);
  LLVMSetOperand(store, 0, copy);
  map_set_type(list, first, map_type_at(list, first) | TYPE_ON_HEAP);
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(list->call));
  LLVMValueRef begins =
      load_pointer(ir_word_at(LLVMGetOperand(list->call, KERNEL_ARGUMENTS),
                              offsetof(struct kernel_arguments, begins) / WORD_SIZE));
  IR_CALL(void_type, "free",
          LLVMBuildSelect(builder, LLVMBuildIsNull(builder, list->call, ""),
                          LLVMConstNull(pointer_type), load_pointer(ir_word_at(begins, first)),
                          ""));
}

static void mark_list(const struct map_list *list) {
  size_t parameter = KERNEL_FIRST_PARAMETER;
  size_t most_parameters = list->count;
  for (size_t first = 0, end; first < list->count; first = end) {
    for (end = first + 1; map_is_member(list, end);)
      end++;
    uint64_t type = map_type_at(list, first);
    bool is_parameter = type & TYPE_PARAMETER;
    size_t words = descriptor_words(list, first);
    bool fits = !list->kernel || (is_parameter && most_parameters + words <= MOST_PARAMETERS);
    if (words && end == first + 1) {
      mark_use_device_addr(list, first, end, words);
    } else if (words && fits && is_plain_group(list, first, end)) {
      map_set_type(list, first, type | TYPE_DESCRIPTOR);
      mark_use_device_addr(list, first, end, words);
      most_parameters += words - (end - first);
      if (list->kernel) {
        note_parameter(list, parameter, words);
        copy_for_task(list, first, words);
      }
    } else if (words) {
      // An earlier construct may have mapped the array without its descriptor.
      for (size_t index = first; index < end - 1; index++)
        map_set_type(list, index, map_type_at(list, index) & ~TYPE_PRESENT);
    }
    parameter += is_parameter;
  }
}

void descriptors_mark_in_host(LLVMModuleRef host) {
  struct map_lists lists = map_lists_in(host);
  FOR_EACH(list, &lists) { mark_list(list); }
}

// `words` is 0 for a parameter that stays as it is.
static void expand_parameters(LLVMValueRef old, const size_t *words) {
  LIST(LLVMTypeRef) types = {0};
  for (unsigned index = 0; index < LLVMCountParams(old); index++) {
    *APPEND(&types) = LLVMTypeOf(LLVMGetParam(old, index));
    for (size_t word = 1; word < words[index]; word++)
      *APPEND(&types) = int64_type;
  }
  assert(types.items);
  LLVMValueRef kernel = kernel_with_parameters(old, types.items, types.count);
  LLVMPositionBuilderBefore(builder, kernel_start(kernel));
  for (unsigned index = 0, next = 0; index < LLVMCountParams(old); index++) {
    LLVMValueRef value =
        words[index]
            ? ir_local(LLVMStructTypeInContext(context, types.items + next, words[index], false))
            : LLVMGetParam(kernel, next++);
    for (size_t word = 0; word < words[index]; word++)
      LLVMBuildStore(builder, LLVMGetParam(kernel, next++), ir_word_at(value, word));
    LLVMReplaceAllUsesWith(LLVMGetParam(old, index), value);
  }
  LLVMDeleteFunction(old);
}

static bool read_notes(LLVMValueRef kernel, const struct values *notes, size_t *words) {
  bool has_any = false;
  FOR_EACH(note, notes) {
    LLVMValueRef fields[3];
    LLVMGetMDNodeOperands(*note, fields);
    unsigned length;
    const char *name = LLVMGetMDString(fields[0], &length);
    if (length != strlen(ir_name(kernel)) || memcmp(name, ir_name(kernel), length) != 0)
      continue;
    uint64_t parameter = LLVMConstIntGetZExtValue(fields[1]);
    if (parameter >= LLVMCountParams(kernel))
      give_up("flang has given %s fewer parameters than the host passes", ir_name(kernel));
    words[parameter] = LLVMConstIntGetZExtValue(fields[2]);
    has_any = true;
  }
  return has_any;
}

void descriptors_take_as_parameters(LLVMModuleRef device, LLVMModuleRef host) {
  struct values notes = {.count = LLVMGetNamedMetadataNumOperands(host, NOTES)};
  notes.items = (LLVMValueRef *)allocate((notes.count + 1) * sizeof *notes.items);
  LLVMGetNamedMetadataOperands(host, NOTES, notes.items);
  struct values functions = ir_functions(device);
  FOR_EACH(function, &functions) {
    size_t *words = allocate((LLVMCountParams(*function) + 1) * sizeof *words);
    if (is_kernel(*function) && read_notes(*function, &notes, words))
      expand_parameters(*function, words);
  }
}
