#include "flang/stack_notes.h"

#include "flang/accesses.h"
#include "flang/kernels.h"
#include "flang/regions.h"
#include "link/stack_warning.h"

// The optimiser keeps the variables on this list, although nothing uses them.
static void keep_variable(LLVMModuleRef module, LLVMValueRef variable) {
  static const char name[] = "llvm.compiler.used";
  struct values kept = {0};
  LLVMValueRef old = LLVMGetNamedGlobal(module, name);
  if (old) {
    for (int index = 0; index < LLVMGetNumOperands(LLVMGetInitializer(old)); index++)
      *APPEND(&kept) = LLVMGetOperand(LLVMGetInitializer(old), index);
    LLVMDeleteGlobal(old);
  }
  *APPEND(&kept) = variable;
  LLVMValueRef array = LLVMConstArray2(pointer_type, kept.items, kept.count);
  LLVMValueRef list = LLVMAddGlobal(module, LLVMTypeOf(array), name);
  LLVMSetInitializer(list, array);
  LLVMSetLinkage(list, LLVMAppendingLinkage);
  LLVMSetSection(list, "llvm.metadata");
  free((void *)kept.items);
}

static void add_note(LLVMValueRef function, const char *kind, const char *callee) {
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  char *name = new_text("%s%s$%s$", kind, ir_name(function), callee);
  if (LLVMGetNamedGlobal(module, name))
    return;
  LLVMValueRef note = LLVMAddGlobal(module, int32_type, name);
  LLVMSetInitializer(note, ir_int32(0));
  LLVMSetLinkage(note, LLVMInternalLinkage);
  keep_variable(module, note);
}

// NULL if no argument of the call can be on a stack.
static const char *note_for_call(LLVMValueRef call) {
  const char *kind = NULL;
  for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++) {
    LLVMValueRef base = ir_base_of(LLVMGetOperand(call, index));
    if (LLVMIsAAllocaInst(base))
      return NOTE_PASSES_STACK;
    if (LLVMTypeOf(base) == pointer_type && !LLVMIsConstant(base))
      kind = NOTE_PASSES_ON;
  }
  return kind;
}

void stack_notes_add(LLVMValueRef function) {
  // Only NVIDIA's images have a link step.
  if (!after_prefix(LLVMGetTarget(LLVMGetGlobalParent(function)), "nvptx"))
    return;
  bool has_region = false;
  struct values instructions = ir_instructions(function);
  FOR_EACH(call, &instructions) {
    LLVMValueRef callee = ir_callee(*call);
    if (ir_is_call_of(*call, REGION_MARKER))
      has_region = true;
    else if (callee && note_for_call(*call) && may_reach_region(callee, true))
      add_note(function, note_for_call(*call), ir_name(callee));
  }
  if (has_region && !is_kernel(function))
    add_note(function, NOTE_HAS_REGION, "");
}
