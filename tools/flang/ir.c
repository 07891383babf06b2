#include "flang/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Transforms/PassBuilder.h>

LLVMContextRef context;
LLVMBuilderRef builder;
LLVMTypeRef void_type, pointer_type, int32_type, int64_type;

void ir_start(void) {
  context = LLVMContextCreate();
  builder = LLVMCreateBuilderInContext(context);
  void_type = LLVMVoidTypeInContext(context);
  pointer_type = LLVMPointerTypeInContext(context, 0);
  int32_type = LLVMInt32TypeInContext(context);
  int64_type = LLVMInt64TypeInContext(context);
}

LLVMModuleRef ir_read(const char *path, bool is_lazy) {
  LLVMMemoryBufferRef bytes;
  char *error;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &error))
    give_up("cannot read %s: %s", path, error);
  LLVMModuleRef module;
  if ((is_lazy ? LLVMGetBitcodeModuleInContext2 : LLVMParseBitcodeInContext2)(context, bytes,
                                                                              &module))
    give_up("%s is not LLVM bitcode", path);
  return module;
}

static void verify(LLVMModuleRef module) {
  char *error;
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &error))
    give_up("rewriting flang's code has made it invalid, which is a bug in Tomte:\n%s", error);
}

void ir_write(LLVMModuleRef module, const char *path) {
  verify(module);
  if (LLVMWriteBitcodeToFile(module, path))
    give_up("cannot write %s", path);
}

void ir_run_passes(LLVMModuleRef module, const char *passes) {
  LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, LLVMCreatePassBuilderOptions());
  if (error)
    give_up("cannot run LLVM's passes: %s", LLVMGetErrorMessage(error));
}

void ir_flatten(LLVMModuleRef module) {
  verify(module);
  ir_run_passes(module, "function(sroa),cgscc(devirt<8>(inline<only-mandatory>,function(sroa))),"
                        "function(instsimplify,adce)");
}

struct values ir_functions(LLVMModuleRef module) {
  struct values functions = {0};
  for (LLVMValueRef next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next))
    *APPEND(&functions) = next;
  return functions;
}

struct values ir_instructions(LLVMValueRef function) {
  struct values instructions = {0};
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;
         next = LLVMGetNextInstruction(next))
      *APPEND(&instructions) = next;
  return instructions;
}

// An instruction that uses the value twice is listed once.
struct values ir_users(LLVMValueRef value) {
  struct values users = {0};
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef user = LLVMGetUser(use);
    unsigned first = 0;
    while (LLVMGetOperand(user, first) != value)
      first++;
    if (LLVMGetOperandUse(user, first) == use)
      *APPEND(&users) = user;
  }
  return users;
}

struct values ir_calls_of(LLVMModuleRef module, const char *name) {
  LLVMValueRef function = LLVMGetNamedFunction(module, name);
  struct values users = function ? ir_users(function) : (struct values){0};
  struct values calls = {0};
  FOR_EACH(user, &users) {
    if (ir_callee(*user) == function)
      *APPEND(&calls) = *user;
  }
  return calls;
}

const char *ir_name(LLVMValueRef value) {
  size_t length;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

void ir_rename(LLVMValueRef value, const char *name) {
  LLVMSetValueName2(value, name, strlen(name));
}

LLVMValueRef ir_callee(LLVMValueRef value) {
  return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool ir_is_call_of(LLVMValueRef value, const char *name) {
  return ir_callee(value) && strcmp(ir_name(ir_callee(value)), name) == 0;
}

LLVMValueRef ir_base_of(LLVMValueRef pointer) {
  while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

LLVMValueRef ir_function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMModuleRef ir_module_of(LLVMValueRef instruction) {
  return LLVMGetGlobalParent(ir_function_of(instruction));
}

uint64_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type) {
  return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

LLVMValueRef ir_int32(int32_t number) { return LLVMConstInt(int32_type, number, true); }
LLVMValueRef ir_int64(uint64_t number) { return LLVMConstInt(int64_type, number, false); }

LLVMMetadataRef ir_named_node(const char *name, LLVMMetadataRef operand) {
  LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, name, strlen(name)), operand};
  return LLVMMDNodeInContext2(context, fields, operand ? 2 : 1);
}

void ir_add_attribute(LLVMValueRef function, const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(context, kind, 0));
}

void ir_copy_attributes(LLVMValueRef to, LLVMValueRef from) {
  unsigned count = LLVMGetAttributeCountAtIndex(from, LLVMAttributeFunctionIndex);
  LLVMAttributeRef attributes[count + 1];
  LLVMGetAttributesAtIndex(from, LLVMAttributeFunctionIndex, attributes);
  for (unsigned index = 0; index < count; index++)
    LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[index]);
}

LLVMBasicBlockRef ir_split_before(LLVMValueRef place) {
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(place);
  LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(context, rest, "");
  struct values branches = ir_users(LLVMBasicBlockAsValue(rest));
  FOR_EACH(branch, &branches) {
    for (unsigned index = 0; index < LLVMGetNumSuccessors(*branch); index++)
      if (LLVMGetSuccessor(*branch, index) == rest)
        LLVMSetSuccessor(*branch, index, head);
  }
  LLVMPositionBuilderAtEnd(builder, head);
  for (LLVMValueRef next; (next = LLVMGetFirstInstruction(rest)) != place;)
    ir_move_here(next);
  return head;
}

void ir_move_here(LLVMValueRef instruction) {
  char *name = new_text("%s", ir_name(instruction));
  LLVMInstructionRemoveFromParent(instruction);
  LLVMInsertIntoBuilderWithName(builder, instruction, name);
}

LLVMValueRef ir_begin_function(LLVMModuleRef module, const char *name, LLVMTypeRef *parameters,
                               size_t count) {
  LLVMValueRef function =
      LLVMAddFunction(module, name, LLVMFunctionType(void_type, parameters, count, false));
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  return function;
}

LLVMValueRef ir_call(LLVMValueRef function, LLVMValueRef *arguments, size_t count) {
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef ir_call_named(LLVMTypeRef result, const char *name, LLVMValueRef *arguments,
                           size_t count) {
  LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
  LLVMTypeRef types[count + 1];
  for (size_t index = 0; index < count; index++)
    types[index] = LLVMTypeOf(arguments[index]);
  LLVMValueRef function =
      LLVMGetNamedFunction(module, name)
          ?: LLVMAddFunction(module, name, LLVMFunctionType(result, types, count, false));
  return ir_call(function, arguments, count);
}

LLVMValueRef ir_local(LLVMTypeRef type) {
  LLVMBasicBlockRef entry =
      LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
  LLVMBuilderRef at_entry = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilder(at_entry, entry, LLVMGetFirstInstruction(entry));
  LLVMValueRef local = LLVMBuildAlloca(at_entry, type, "");
  if (LLVMGetAlignment(local) < WORD_SIZE)
    LLVMSetAlignment(local, WORD_SIZE);
  return LLVMBuildPointerCast(at_entry, local, pointer_type, "");
}

LLVMValueRef ir_word_at(LLVMValueRef base, size_t index) {
  return LLVMBuildInBoundsGEP2(builder, int64_type, base, (LLVMValueRef[]){ir_int64(index)}, 1, "");
}
