#include "flang/kernels.h"

#include "device_abi.h"

#include <assert.h>

static LLVMValueRef environment_of(LLVMValueRef function) {
  return LLVMGetNamedGlobal(LLVMGetGlobalParent(function),
                            new_text("%s" KERNEL_ENVIRONMENT_SUFFIX, ir_name(function)));
}

bool is_kernel(LLVMValueRef function) { return environment_of(function) != NULL; }
bool is_outlined(LLVMValueRef function) { return strstr(ir_name(function), "..omp_par") != NULL; }

bool kernel_is_generic(LLVMValueRef kernel) {
  LLVMValueRef bounds = LLVMGetAggregateElement(LLVMGetInitializer(environment_of(kernel)), 0);
  // The fields up to the mode are bytes.
  LLVMValueRef mode = LLVMGetAggregateElement(bounds, offsetof(struct kernel_environment, mode));
  return LLVMConstIntGetZExtValue(mode) == KERNEL_MODE_GENERIC;
}

// The first block ends by testing what __kmpc_target_init has returned.
LLVMValueRef kernel_start(LLVMValueRef kernel) {
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(kernel));
  assert(LLVMGetNumSuccessors(branch) == 2);
  return LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 0));
}

// flang leaves a variable where its construct begins. LLVM keeps such a one out of registers, and
// takes more stack for it each time round.
static void hoist_variables(LLVMValueRef function) {
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
  struct values instructions = ir_instructions(function);
  FOR_EACH(next, &instructions) {
    if (!LLVMIsAAllocaInst(*next) || !LLVMIsAConstantInt(LLVMGetOperand(*next, 0)) ||
        LLVMGetInstructionParent(*next) == entry)
      continue;
    char *name = new_text("%s", ir_name(*next));
    LLVMInstructionRemoveFromParent(*next);
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(entry));
    LLVMInsertIntoBuilderWithName(builder, *next, name);
  }
}

void kernels_prepare_for_inlining(LLVMModuleRef module) {
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    if (LLVMIsDeclaration(*function))
      continue;
    hoist_variables(*function);
    if (is_outlined(*function))
      ir_add_attribute(*function, "alwaysinline");
  }
}

void kernels_hide_routines(LLVMModuleRef module) {
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    if (!LLVMIsDeclaration(*function) && !is_kernel(*function) &&
        LLVMGetLinkage(*function) == LLVMExternalLinkage)
      LLVMSetVisibility(*function, LLVMHiddenVisibility);
  }
}

// Its parameters are those of a parallel region's body: two thread numbers, and maybe a struct.
static bool is_body_of_teams(LLVMValueRef function) {
  return is_outlined(function) &&
         after_prefix(LLVMGetBasicBlockName(LLVMGetEntryBasicBlock(function)), "teams.");
}

void kernels_fork_teams(LLVMModuleRef module) {
  struct values functions = ir_functions(module);
  FOR_EACH(body, &functions) {
    struct values calls = is_body_of_teams(*body) ? ir_users(*body) : (struct values){0};
    FOR_EACH(call, &calls) {
      LLVMPositionBuilderBefore(builder, *call);
      IR_CALL(void_type, "tomte_fortran_fork_teams", *body,
              LLVMCountParams(*body) > 2 ? LLVMGetOperand(*call, 2) : LLVMConstNull(pointer_type));
      LLVMInstructionEraseFromParent(*call);
    }
  }
}
