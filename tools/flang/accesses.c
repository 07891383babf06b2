#include "flang/accesses.h"

#include "flang/regions.h"

static bool has_prefix(LLVMValueRef function, const char *prefix) {
  return after_prefix(ir_name(function), prefix) != NULL;
}

static bool contains(const struct values *values, LLVMValueRef wanted) {
  FOR_EACH(value, values) {
    if (*value == wanted)
      return true;
  }
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own calls
static bool reaches_region(LLVMValueRef function, bool if_unknown, struct values *seen) {
  if (!function)
    return if_unknown;
  if (has_prefix(function, REGION_MARKER))
    return true;
  if (contains(seen, function))
    return false;
  *APPEND(seen) = function;
  static const char *const libraries[] = {"llvm.", "__kmpc_", "omp_", "tomte_", "_FortranA"};
  for (size_t index = 0; index < COUNT_OF(libraries); index++)
    if (has_prefix(function, libraries[index]))
      return false;
  // Fortran's routines, unlike the C library's, have `_Q` in front or an underscore behind.
  if (LLVMIsDeclaration(function))
    return if_unknown && (has_prefix(function, "_Q") || strchr(ir_name(function), '\0')[-1] == '_');
  struct values instructions = ir_instructions(function);
  bool reaches = false;
  FOR_EACH(next, &instructions) {
    reaches =
        reaches || (LLVMIsACallInst(*next) && reaches_region(ir_callee(*next), if_unknown, seen));
  }
  free((void *)instructions.items);
  return reaches;
}

bool may_reach_region(LLVMValueRef function, bool if_unknown) {
  struct values seen = {0};
  bool reaches = reaches_region(function, if_unknown, &seen);
  free((void *)seen.items);
  return reaches;
}

// NOLINTBEGIN(misc-no-recursion): as deep as a chain of address computations
static unsigned accesses_in_region(LLVMValueRef marker, LLVMValueRef pointer) {
  unsigned inside = 0;
  for (unsigned index = 0; index < region_argument_count(marker); index++)
    if (region_argument(marker, index) == pointer)
      inside |= accesses_of(region_parameter(marker, index));
  return ACCESS_SHARES | (inside ? ACCESS_REGION_WRITES : 0);
}

static unsigned accesses_in_call(LLVMValueRef call, LLVMValueRef pointer) {
  LLVMValueRef callee = ir_callee(call);
  if (LLVMIsAMemIntrinsic(call))
    return LLVMGetOperand(call, 0) == pointer ? ACCESS_WRITES : 0;
  if (callee && has_prefix(callee, "llvm.lifetime."))
    return 0;
  if (callee && has_prefix(callee, REGION_MARKER))
    return accesses_in_region(call, pointer);
  return ACCESS_PASSES | (may_reach_region(callee, true) ? ACCESS_SHARES : 0);
}

static unsigned accesses_by(LLVMValueRef user, LLVMValueRef pointer) {
  switch (LLVMGetInstructionOpcode(user)) {
  case LLVMLoad:
    // Only an atomic or volatile read expects another thread to write meanwhile.
    return LLVMGetOrdering(user) || LLVMGetVolatile(user) ? ACCESS_PASSES : 0;
  case LLVMStore:
    return LLVMGetOperand(user, 0) == pointer ? ACCESS_ESCAPES : ACCESS_WRITES;
  case LLVMGetElementPtr:
  case LLVMAddrSpaceCast:
    return accesses_of(user);
  case LLVMCall:
    return accesses_in_call(user, pointer);
  default:
    return ACCESS_ESCAPES;
  }
}

unsigned accesses_of(LLVMValueRef pointer) {
  unsigned accesses = 0;
  struct values users = ir_users(pointer);
  FOR_EACH(user, &users) { accesses |= accesses_by(*user, pointer); }
  return accesses;
}
// NOLINTEND(misc-no-recursion)
