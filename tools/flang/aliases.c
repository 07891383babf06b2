#include "flang/aliases.h"

#include "flang/kernels.h"
#include "flang/regions.h"

// It returns its first operand. The second is the same for all parameters of one variable.
#define LABEL "tomte.variable"

static void label(LLVMValueRef kernel, LLVMValueRef parameter, size_t variable) {
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
  LLVMValueRef call = IR_CALL(pointer_type, LABEL, parameter, ir_int64(variable));
  LLVMReplaceAllUsesWith(parameter, call);
  LLVMSetOperand(call, 0, parameter);
}

// flang makes a parameter of each mapped variable that the device lacks, and then of each that has
// a device address.
static void label_parameters(LLVMValueRef kernel, const struct target_region *target) {
  LIST(const char *) names = {0};
  FOR_EACH(item, &target->mapped) {
    if (!item->is_declare_target)
      *APPEND(&names) = item->separate_name;
  }
  FOR_EACH(item, &target->with_device_address) { *APPEND(&names) = item->separate_name; }
  if (names.count + 1 != LLVMCountParams(kernel))
    return;
  for (size_t index = 0; index < names.count; index++) {
    if (!names.items[index])
      continue;
    size_t first = 0;
    while (!names.items[first] || strcmp(names.items[first], names.items[index]) != 0)
      first++;
    label(kernel, LLVMGetParam(kernel, KERNEL_FIRST_PARAMETER + index), first);
  }
}

void aliases_label_parameters(LLVMModuleRef module, const struct target_regions *targets) {
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    const struct target_region *target =
        is_kernel(*function) ? hlfir_target_of(targets, ir_name(*function)) : NULL;
    if (target)
      label_parameters(*function, target);
  }
}

// ---- From an access back to its variable ------------------------------------------------------

// An address is a struct's own, or that of one of its fields.
static uint64_t field_of(LLVMValueRef address) {
  while (LLVMIsAAddrSpaceCastInst(address))
    address = LLVMGetOperand(address, 0);
  if (!LLVMIsAGetElementPtrInst(address))
    return 0;
  LLVMValueRef field =
      LLVMGetNumOperands(address) == 3 ? LLVMIsAConstantInt(LLVMGetOperand(address, 2)) : NULL;
  return field ? LLVMConstIntGetZExtValue(field) : UINT64_MAX;
}

// flang writes each field of a region's arguments once. NULL if that store is not found.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of address computations
static LLVMValueRef stored_in(LLVMValueRef address, uint64_t field) {
  struct values users = ir_users(address);
  FOR_EACH(user, &users) {
    LLVMValueRef value = NULL;
    if (LLVMIsAGetElementPtrInst(*user) || LLVMIsAAddrSpaceCastInst(*user))
      value = stored_in(*user, field);
    else if (LLVMIsAStoreInst(*user) && LLVMGetOperand(*user, 1) == address &&
             field_of(address) == field)
      value = LLVMGetOperand(*user, 0);
    if (value)
      return value;
  }
  return NULL;
}

// What the caller has put at this address, if that is in a parallel region's struct of arguments.
static LLVMValueRef passed_at(LLVMValueRef address) {
  LLVMValueRef arguments = LLVMIsAArgument(ir_base_of(address));
  if (!arguments || field_of(address) == UINT64_MAX)
    return NULL;
  LLVMValueRef body = LLVMGetParamParent(arguments);
  struct values calls = ir_users(body);
  if (calls.count != 1 || !ir_is_call_of(*calls.items, PARALLEL) ||
      arguments != LLVMGetLastParam(body))
    return NULL;
  LLVMValueRef given = stored_in(ir_base_of(LLVMGetOperand(*calls.items, ARGUMENT_LIST)), 0);
  return given ? stored_in(ir_base_of(given), field_of(address)) : NULL;
}

// An address is in `root`, or is reached from there by loading so many pointers.
struct origin {
  LLVMValueRef root;
  unsigned loads;
};

static struct origin origin_of(LLVMValueRef pointer) {
  unsigned loads = 0;
  while (LLVMIsALoadInst(pointer = ir_base_of(pointer))) {
    LLVMValueRef address = LLVMGetOperand(pointer, 0);
    LLVMValueRef passed = passed_at(address);
    loads += !passed;
    pointer = passed ?: address;
  }
  return (struct origin){pointer, loads};
}

// A variable of intrinsic type holds no address but that of its own elements, in its descriptor.
static LLVMValueRef label_of(LLVMValueRef pointer) {
  LLVMValueRef root = origin_of(pointer).root;
  return ir_is_call_of(root, LABEL) ? root : NULL;
}

static size_t variable_of(LLVMValueRef label) {
  return LLVMConstIntGetZExtValue(LLVMGetOperand(label, 1));
}

bool aliases_is_separate(LLVMValueRef pointer) { return label_of(pointer) != NULL; }

// A variable on a stack, or a region's struct of arguments.
static bool is_local(struct origin origin) {
  return !origin.loads &&
         (LLVMIsAAllocaInst(origin.root) ||
          (LLVMIsAArgument(origin.root) && is_outlined(LLVMGetParamParent(origin.root))));
}

// A stack may hold a copy of any address, but other variables cannot point to a separate one.
static bool is_traced(struct origin origin) {
  return is_local(origin) || LLVMIsAGlobalVariable(origin.root) ||
         ir_is_call_of(origin.root, LABEL) ||
         (LLVMIsAArgument(origin.root) && is_kernel(LLVMGetParamParent(origin.root)));
}

bool aliases_may_overlap(LLVMValueRef first, LLVMValueRef second) {
  struct origin left = origin_of(first);
  struct origin right = origin_of(second);
  if (!is_traced(left) || !is_traced(right))
    return true;
  if (label_of(first) && label_of(second))
    return variable_of(left.root) == variable_of(right.root) && left.loads == right.loads;
  if (label_of(first) || label_of(second))
    return false;
  if (is_local(left) || is_local(right))
    return left.root == right.root || left.loads || right.loads;
  return true;
}

static void add_scopes(LLVMValueRef access, const char *kind, LLVMMetadataRef *scopes,
                       size_t count) {
  LLVMSetMetadata(access, LLVMGetMDKindIDInContext(context, kind, strlen(kind)),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, scopes, count)));
}

// `scopes` holds the list of all `count` twice over, so the others follow each one.
static void mark_function(LLVMValueRef function, LLVMMetadataRef *scopes, size_t count) {
  struct values instructions = ir_instructions(function);
  FOR_EACH(access, &instructions) {
    bool is_store = LLVMIsAStoreInst(*access) != NULL;
    LLVMValueRef found =
        is_store || LLVMIsALoadInst(*access) ? label_of(LLVMGetOperand(*access, is_store)) : NULL;
    if (!found)
      continue;
    add_scopes(*access, "alias.scope", scopes + variable_of(found), 1);
    add_scopes(*access, "noalias", scopes + variable_of(found) + 1, count - 1);
  }
}

void aliases_mark_accesses(LLVMModuleRef module) {
  struct values labels = ir_calls_of(module, LABEL);
  if (!labels.count)
    return;
  size_t count = 0;
  FOR_EACH(call, &labels) { count = variable_of(*call) < count ? count : variable_of(*call) + 1; }
  LLVMMetadataRef domain = ir_named_node(LABEL, NULL);
  LLVMMetadataRef *scopes = (LLVMMetadataRef *)allocate(2 * count * sizeof *scopes);
  for (size_t index = 0; index < 2 * count; index++)
    scopes[index] = ir_named_node(new_text("%zu", index % count), domain);
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) { mark_function(*function, scopes, count); }
  FOR_EACH(call, &labels) {
    LLVMReplaceAllUsesWith(*call, LLVMGetOperand(*call, 0));
    LLVMInstructionEraseFromParent(*call);
  }
  // The calls have kept descriptors out of registers.
  ir_flatten(module);
}
