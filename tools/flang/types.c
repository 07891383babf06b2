#include "flang/types.h"

// Components of `derivedtype` in flang's module __fortran_type_info.
enum { SIZE = 2, NO_DESTRUCTION_NEEDED = 12, NO_DEFINED_ASSIGNMENT = 14 };

static bool is_description(LLVMValueRef global) {
  LLVMTypeRef type = LLVMGlobalGetValueType(global);
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  return name && strcmp(name, "_QM__fortran_type_infoTderivedtype") == 0 &&
         !after_prefix(ir_name(global), "_QM__fortran_");
}

static LLVMValueRef component(LLVMValueRef description, unsigned index) {
  return LLVMGetAggregateElement(LLVMGetInitializer(description), index);
}

// The answer is yes for the size of each type with allocatable components or defined assignment.
void types_describe(LLVMModuleRef module) {
  LLVMValueRef function = LLVMGetNamedFunction(module, "tomte_fortran_may_need_deep_copy");
  if (!function)
    return;
  LLVMSetLinkage(function, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMValueRef answer = LLVMConstNull(LLVMInt1TypeInContext(context));
  for (LLVMValueRef next = LLVMGetFirstGlobal(module); next; next = LLVMGetNextGlobal(next)) {
    if (!is_description(next))
      continue;
    if (LLVMIsDeclaration(next))
      answer = LLVMConstAllOnes(LLVMTypeOf(answer));
    else if (LLVMIsNull(component(next, NO_DESTRUCTION_NEEDED)) ||
             LLVMIsNull(component(next, NO_DEFINED_ASSIGNMENT)))
      answer = LLVMBuildOr(
          builder, answer,
          LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetFirstParam(function), component(next, SIZE), ""),
          "");
  }
  LLVMBuildRet(builder, answer);
}
