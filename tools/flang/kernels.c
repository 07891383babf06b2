#include "flang/kernels.h"

#include "device_abi.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

static LLVMValueRef environment_of(LLVMValueRef function) {
  return LLVMGetNamedGlobal(LLVMGetGlobalParent(function),
                            new_text("%s" KERNEL_ENVIRONMENT_SUFFIX, ir_name(function)));
}

bool is_kernel(LLVMValueRef function) { return environment_of(function) != NULL; }
bool is_outlined(LLVMValueRef function) { return strstr(ir_name(function), "..omp_par") != NULL; }

// The fields up to the mode are bytes.
enum { MODE_FIELD = offsetof(struct kernel_environment, mode) };

static LLVMValueRef bounds_of(LLVMValueRef kernel) {
  return LLVMGetAggregateElement(LLVMGetInitializer(environment_of(kernel)), 0);
}

static enum kernel_mode mode_of(LLVMValueRef kernel) {
  return LLVMConstIntGetZExtValue(LLVMGetAggregateElement(bounds_of(kernel), MODE_FIELD));
}

bool kernel_is_generic(LLVMValueRef kernel) { return mode_of(kernel) == KERNEL_MODE_GENERIC; }

static LLVMValueRef with_field(LLVMValueRef constant, unsigned field, LLVMValueRef value) {
  struct values fields = {0};
  for (unsigned index = 0; index < LLVMCountStructElementTypes(LLVMTypeOf(constant)); index++)
    *APPEND(&fields) = index == field ? value : LLVMGetAggregateElement(constant, index);
  return LLVMConstNamedStruct(LLVMTypeOf(constant), fields.items, fields.count);
}

void kernels_undo_unchecked_spmd(LLVMModuleRef module) {
  struct values functions = ir_functions(module);
  FOR_EACH(kernel, &functions) {
    if (!is_kernel(*kernel) || mode_of(*kernel) != KERNEL_MODE_TURNED_SPMD)
      continue;
    LLVMValueRef environment = environment_of(*kernel);
    LLVMValueRef mode = LLVMConstInt(LLVMInt8TypeInContext(context), KERNEL_MODE_GENERIC, false);
    LLVMValueRef bounds = with_field(bounds_of(*kernel), MODE_FIELD, mode);
    LLVMSetInitializer(environment, with_field(LLVMGetInitializer(environment), 0, bounds));
  }
}

// The first block ends by testing what __kmpc_target_init has returned.
LLVMValueRef kernel_start(LLVMValueRef kernel) {
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(kernel));
  assert(LLVMGetNumSuccessors(branch) == 2);
  return LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 0));
}

LLVMValueRef kernel_with_parameters(LLVMValueRef old, LLVMTypeRef *types, size_t count) {
  char *name = new_text("%s", ir_name(old));
  ir_rename(old, "");
  LLVMValueRef kernel = LLVMAddFunction(LLVMGetGlobalParent(old), name,
                                        LLVMFunctionType(void_type, types, count, false));
  ir_copy_attributes(kernel, old);
  LLVMSetLinkage(kernel, LLVMGetLinkage(old));
  LLVMSetVisibility(kernel, LLVMGetVisibility(old));
  LLVMSetFunctionCallConv(kernel, LLVMGetFunctionCallConv(old));
  if (LLVMGetSubprogram(old))
    LLVMSetSubprogram(kernel, LLVMGetSubprogram(old));
  for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old));) {
    LLVMRemoveBasicBlockFromParent(block);
    LLVMAppendExistingBasicBlock(kernel, block);
  }
  LLVMReplaceAllUsesWith(old, kernel);
  return kernel;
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
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(entry));
    ir_move_here(*next);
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

static void take_addresses(LLVMValueRef old) {
  LLVMValueRef kernel = kernel_with_parameters(old, &pointer_type, 1);
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
  for (unsigned index = 0; index < LLVMCountParams(old); index++) {
    LLVMValueRef parameter = LLVMGetParam(old, index);
    LLVMValueRef address =
        LLVMBuildLoad2(builder, pointer_type, ir_word_at(LLVMGetFirstParam(kernel), index), "");
    LLVMReplaceAllUsesWith(parameter, LLVMBuildLoad2(builder, LLVMTypeOf(parameter), address, ""));
  }
  LLVMDeleteFunction(old);
}

void kernels_take_addresses(LLVMModuleRef module) {
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    if (is_kernel(*function))
      take_addresses(*function);
  }
}
