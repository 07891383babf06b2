#include "flang/types.h"

// Components of `derivedtype` in flang's module __fortran_type_info.
enum {
  SIZE = 2,
  NO_INITIALIZATION_NEEDED = 11,
  NO_DESTRUCTION_NEEDED = 12,
  NO_DEFINED_ASSIGNMENT = 14
};

static bool is_description(LLVMValueRef global) {
  LLVMTypeRef type = LLVMGlobalGetValueType(global);
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  return name && strcmp(name, "_QM__fortran_type_infoTderivedtype") == 0 &&
         !after_prefix(ir_name(global), "_QM__fortran_");
}

static LLVMValueRef component(LLVMValueRef description, unsigned index) {
  return LLVMGetAggregateElement(LLVMGetInitializer(description), index);
}

// The function takes a size. It returns true if one of the module's types has that size, and needs
// destruction or has a zero in the component `flag`.
static void define_test(LLVMModuleRef module, const char *name, unsigned flag) {
  LLVMValueRef function = LLVMGetNamedFunction(module, name);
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
             LLVMIsNull(component(next, flag)))
      answer = LLVMBuildOr(
          builder, answer,
          LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetFirstParam(function), component(next, SIZE), ""),
          "");
  }
  LLVMBuildRet(builder, answer);
}

void types_describe(LLVMModuleRef module) {
  define_test(module, "tomte_fortran_may_need_deep_copy", NO_DEFINED_ASSIGNMENT);
  define_test(module, "tomte_fortran_may_need_initialization", NO_INITIALIZATION_NEEDED);
}
