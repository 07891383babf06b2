#include "flang/library.h"

#include <llvm-c/Linker.h>

// "sin" for sin, sinf, llvm.sin.f64 and __ocml_sin_f32. A name that ends in f has two readings.
static char *stem_of(const char *name, bool drops_f) {
  const char *intrinsic = after_prefix(name, "llvm.");
  const char *ocml = after_prefix(name, "__ocml_");
  if (intrinsic || ocml)
    return strndup(intrinsic ?: ocml, strcspn(intrinsic ?: ocml, "._"));
  size_t length = strlen(name);
  return strndup(name, length - (drops_f && length && name[length - 1] == 'f'));
}

// ---- Complex functions ------------------------------------------------------------------------
//
// Each target passes complex numbers in its own way, and flang's need not be clang's. So the
// library's functions take the parts as doubles and return a vector, and an adapter goes between.

static LLVMValueRef find_complex_function(LLVMModuleRef library, const char *name) {
  static const char *const other_names[][2] = {
      {"__divdc3", "cdiv"},        {"__divsc3", "cdiv"},        {"_FortranAzpowi", "cpowi"},
      {"_FortranAzpowk", "cpowi"}, {"_FortranAcpowi", "cpowi"}, {"_FortranAcpowk", "cpowi"}};
  for (size_t index = 0; index < COUNT_OF(other_names); index++)
    if (strcmp(name, other_names[index][0]) == 0)
      name = other_names[index][1];
  return LLVMGetNamedFunction(library, new_text("tomte_complex_%s", stem_of(name, true)));
}

static bool is_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

static bool is_pair(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

static LLVMValueRef part_of(LLVMValueRef pair, int index) {
  return is_vector(LLVMTypeOf(pair)) ? LLVMBuildExtractElement(builder, pair, ir_int32(index), "")
                                     : LLVMBuildExtractValue(builder, pair, index, "");
}

static LLVMValueRef converted(LLVMValueRef value, LLVMTypeRef type) {
  if (!is_pair(type))
    return LLVMBuildCast(builder, LLVMGetCastOpcode(value, true, type, true), value, type, "");
  LLVMValueRef pair = LLVMGetPoison(type);
  for (int index = 0; index < 2; index++) {
    LLVMValueRef part =
        LLVMBuildFPCast(builder, part_of(value, index), LLVMTypeOf(part_of(pair, index)), "");
    pair = is_vector(type) ? LLVMBuildInsertElement(builder, pair, part, ir_int32(index), "")
                           : LLVMBuildInsertValue(builder, pair, part, index, "");
  }
  return pair;
}

static void define_adapter(LLVMValueRef adapter, LLVMValueRef target) {
  LLVMSetLinkage(adapter, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, adapter, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  struct values parts = {0};
  for (LLVMValueRef next = LLVMGetFirstParam(adapter); next; next = LLVMGetNextParam(next))
    for (int index = 0; index < 1 + is_pair(LLVMTypeOf(next)); index++) {
      LLVMValueRef part = is_pair(LLVMTypeOf(next)) ? part_of(next, index) : next;
      if (parts.count == LLVMCountParams(target))
        give_up("the program calls %s with too many arguments", ir_name(adapter));
      part = converted(part, LLVMTypeOf(LLVMGetParam(target, parts.count)));
      *APPEND(&parts) = part;
    }
  LLVMValueRef result = ir_call_named(LLVMGetReturnType(LLVMGlobalGetValueType(target)),
                                      ir_name(target), parts.items, parts.count);
  LLVMBuildRet(builder, converted(result, LLVMGetReturnType(LLVMGlobalGetValueType(adapter))));
}

// ---- Linking ----------------------------------------------------------------------------------

// The program's value of an attribute that names the processor, or NULL. flang's helpers lack it.
static LLVMAttributeRef target_attribute(LLVMModuleRef module, const char *key) {
  LLVMAttributeRef found = NULL;
  for (LLVMValueRef next = LLVMGetFirstFunction(module); next && !found;
       next = LLVMGetNextFunction(next))
    if (!LLVMIsDeclaration(next))
      found = LLVMGetStringAttributeAtIndex(next, LLVMAttributeFunctionIndex, key, strlen(key));
  return found;
}

// LLVM 23 inlines a function only into one for the same processor.
static void retarget(LLVMModuleRef library, LLVMModuleRef module, const char *key) {
  LLVMAttributeRef wanted = target_attribute(module, key);
  struct values functions = ir_functions(library);
  FOR_EACH(function, &functions) {
    if (LLVMIsDeclaration(*function))
      continue;
    LLVMRemoveStringAttributeAtIndex(*function, LLVMAttributeFunctionIndex, key, strlen(key));
    if (wanted)
      LLVMAddAttributeAtIndex(*function, LLVMAttributeFunctionIndex, wanted);
  }
}

// A name such as line_put is shared by the library's files only, and the program may use it too.
// Entry points are named like _FortranAAssign, tomte_fortran_fork_teams or jn.
static bool is_name_of_helper(const char *name) {
  return name[0] != '_' && strchr(name, '_') && !after_prefix(name, "tomte_");
}

void library_link(LLVMModuleRef module, const char *path) {
  LLVMModuleRef library = ir_read(path, true);
  LLVMSetTarget(library, LLVMGetTarget(module));
  LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
  retarget(library, module, "target-cpu");
  retarget(library, module, "target-features");
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    LLVMValueRef complex =
        LLVMIsDeclaration(*function) ? find_complex_function(library, ir_name(*function)) : NULL;
    if (complex)
      define_adapter(*function, complex);
  }
  // The linker takes a linkonce function only if it is used.
  LIST(char *) names = {0};
  functions = ir_functions(library);
  FOR_EACH(function, &functions) {
    LLVMValueRef own = LLVMGetNamedFunction(module, ir_name(*function));
    if (LLVMIsDeclaration(*function) || LLVMGetLinkage(*function) != LLVMExternalLinkage)
      continue;
    if (is_name_of_helper(ir_name(*function))) {
      LLVMSetLinkage(*function, LLVMInternalLinkage);
      continue;
    }
    LLVMSetLinkage(*function, LLVMLinkOnceAnyLinkage);
    if (!own || LLVMIsDeclaration(own))
      *APPEND(&names) = new_text("%s", ir_name(*function));
  }
  if (LLVMLinkModules2(module, library))
    give_up("cannot link %s into the device code", path);
  FOR_EACH(name, &names) {
    LLVMValueRef copy = LLVMGetNamedFunction(module, *name);
    if (copy)
      LLVMSetLinkage(copy, LLVMInternalLinkage);
  }
}

// ---- Real functions ---------------------------------------------------------------------------

// Those that the GPUs' back ends cannot make of their own instructions.
static bool is_vendor_function(const char *stem) {
  static const char all[] =
      " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fmod"
      " hypot ilogb j0 j1 ldexp lgamma log log10 log1p log2 pow powi sin sinh tan tanh tgamma"
      " y0 y1 ";
  return strstr(all, new_text(" %s ", stem)) != NULL;
}

static char *vendor_name(LLVMValueRef function, enum vendor vendor) {
  const char *name = ir_name(function);
  if (!LLVMIsDeclaration(function) || !LLVMCountParams(function) || after_prefix(name, "__ocml_"))
    return NULL;
  char *stem = stem_of(name, !is_vendor_function(name));
  LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(LLVMGetFirstParam(function)));
  if (!is_vendor_function(stem) || (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind))
    return NULL;
  if (vendor == VENDOR_NVIDIA)
    return new_text("__nv_%s%s", stem, kind == LLVMFloatTypeKind ? "f" : "");
  return new_text("__ocml_%s_f%d", strcmp(stem, "powi") == 0 ? "pown" : stem,
                  kind == LLVMFloatTypeKind ? 32 : 64);
}

// A constant power becomes multiplications.
static bool is_left_to_back_end(LLVMValueRef call) {
  return after_prefix(ir_name(ir_callee(call)), "llvm.powi.") &&
         LLVMIsConstant(LLVMGetOperand(call, 1));
}

// NINT, for which NVIDIA's back end would call a library.
static void expand_lround(LLVMValueRef function) {
  struct values calls = ir_users(function);
  FOR_EACH(call, &calls) {
    LLVMValueRef real = LLVMGetOperand(*call, 0);
    LLVMValueRef round = LLVMGetIntrinsicDeclaration(
        ir_module_of(*call), LLVMLookupIntrinsicID("llvm.round", strlen("llvm.round")),
        (LLVMTypeRef[]){LLVMTypeOf(real)}, 1);
    LLVMPositionBuilderBefore(builder, *call);
    LLVMReplaceAllUsesWith(
        *call, LLVMBuildFPToSI(builder, ir_call(round, &real, 1), LLVMTypeOf(*call), ""));
    LLVMInstructionEraseFromParent(*call);
  }
}

bool library_use_vendor_math(LLVMModuleRef module, enum vendor vendor) {
  // While LLVM still knows these functions, it makes a product of x**2.0 and the like.
  ir_run_passes(module, "function(instcombine<no-verify-fixpoint>),globaldce");
  bool has_any = false;
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    if (after_prefix(ir_name(*function), "llvm.lround."))
      expand_lround(*function);
    const char *name = vendor_name(*function, vendor);
    struct values calls = name ? ir_calls_of(module, ir_name(*function)) : (struct values){0};
    FOR_EACH(call, &calls) {
      if (is_left_to_back_end(*call))
        continue;
      LLVMValueRef target = LLVMGetNamedFunction(module, name)
                                ?: LLVMAddFunction(module, name, LLVMGetCalledFunctionType(*call));
      LLVMSetOperand(*call, LLVMGetNumArgOperands(*call), target);
      has_any = true;
    }
  }
  return has_any;
}
