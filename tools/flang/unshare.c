#include "flang/unshare.h"

#include "flang/regions.h"

enum { LARGEST_ALIGNMENT = 16 };

// The variable's own type is lost. Words are taken for pointers, so that passing them on to a
// region does not hide from the optimiser what they point at.
static LLVMValueRef variable_of(LLVMValueRef size) {
  LLVMTypeRef byte = LLVMInt8TypeInContext(context);
  if (!LLVMIsAConstantInt(size))
    return LLVMBuildArrayAlloca(builder, byte, size, "");
  uint64_t bytes = LLVMConstIntGetZExtValue(size);
  return LLVMBuildAlloca(builder,
                         bytes % WORD_SIZE ? LLVMArrayType2(byte, bytes)
                                           : LLVMArrayType2(pointer_type, bytes / WORD_SIZE),
                         "");
}

static void move_to_stack(LLVMValueRef call) {
  char *name = new_text("%s", ir_name(call));
  LLVMPositionBuilderBefore(builder, call);
  LLVMValueRef variable = variable_of(LLVMGetOperand(call, 0));
  LLVMSetAlignment(variable, LARGEST_ALIGNMENT);
  LLVMReplaceAllUsesWith(call, LLVMBuildPointerCast(builder, variable, pointer_type, ""));
  LLVMInstructionEraseFromParent(call);
  ir_rename(variable, name);
}

static void drop_wrapper(LLVMValueRef region) {
  LLVMValueRef wrapper = LLVMIsAFunction(LLVMGetOperand(region, WRAPPER));
  if (!wrapper)
    return;
  LLVMSetOperand(region, WRAPPER, LLVMConstNull(pointer_type));
  if (!LLVMGetFirstUse(wrapper))
    LLVMDeleteFunction(wrapper);
}

void unshare_variables(LLVMModuleRef module) {
  struct values calls = ir_calls_of(module, "__kmpc_free_shared");
  FOR_EACH(call, &calls) { LLVMInstructionEraseFromParent(*call); }
  calls = ir_calls_of(module, "__kmpc_alloc_shared");
  FOR_EACH(call, &calls) { move_to_stack(*call); }
  calls = ir_calls_of(module, PARALLEL);
  FOR_EACH(call, &calls) { drop_wrapper(*call); }
}
