#include "flang/counters.h"

#include <llvm-c/DebugInfo.h>

static bool is_constant(LLVMValueRef value, int64_t number) {
  return LLVMIsAConstantInt(value) && LLVMConstIntGetSExtValue(value) == number;
}

static bool is_operation(LLVMValueRef value, LLVMOpcode opcode) {
  return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

static bool is_one_less(LLVMValueRef value, LLVMValueRef than) {
  return is_operation(value, LLVMSub) && LLVMGetOperand(value, 0) == than &&
         is_constant(LLVMGetOperand(value, 1), 1);
}

static bool fits_32_bits(LLVMValueRef value) {
  if (LLVMIsAConstantInt(value))
    return LLVMConstIntGetSExtValue(value) == (int32_t)LLVMConstIntGetSExtValue(value);
  return is_operation(value, LLVMSExt) && LLVMTypeOf(LLVMGetOperand(value, 0)) == int32_type;
}

// With a step of 1 a count is "last - first + 1", less the parts that fold away. With 32-bit bounds
// it is below 2^32, or else the loop's variable would overflow.
static bool comes_from_32_bits(LLVMValueRef count) {
  if (is_operation(count, LLVMAdd) && is_constant(LLVMGetOperand(count, 1), 1))
    count = LLVMGetOperand(count, 0);
  return fits_32_bits(count) ||
         (is_operation(count, LLVMSub) && fits_32_bits(LLVMGetOperand(count, 0)) &&
          fits_32_bits(LLVMGetOperand(count, 1)));
}

// ptxas would unroll what LLVM has unrolled already. That gains nothing in a long loop, and a short
// one pays for both sets of tests.
static void unroll_only_once(LLVMValueRef back_branch) {
  unsigned kind = LLVMGetMDKindIDInContext(context, "llvm.loop", strlen("llvm.loop"));
  if (LLVMGetMetadata(back_branch, kind))
    return;
  LLVMMetadataRef fields[] = {
      LLVMTemporaryMDNode(context, NULL, 0), // a loop's node starts with itself
      ir_named_node("llvm.loop.unroll.followup_all",
                    ir_named_node("llvm.loop.unroll.disable", NULL))};
  LLVMMetadataRef loop = LLVMMDNodeInContext2(context, fields, COUNT_OF(fields));
  LLVMMetadataReplaceAllUsesWith(fields[0], loop);
  LLVMSetMetadata(back_branch, kind, LLVMMetadataAsValue(context, loop));
}

// flang's loop goes on while `left > 0`, where `left` counts down from a number that may be
// negative. LLVM often finds that loop's length too dear to work out, and then does not unroll it.
static void count_down_to_zero(LLVMValueRef test) {
  LLVMValueRef left = LLVMIsAPHINode(LLVMGetOperand(test, 0));
  LLVMBasicBlockRef header = LLVMGetInstructionParent(test);
  LLVMValueRef branch = LLVMGetBasicBlockTerminator(header);
  if (!left || LLVMGetICmpPredicate(test) != LLVMIntSGT ||
      !is_constant(LLVMGetOperand(test, 1), 0) || LLVMCountIncoming(left) != 2 ||
      LLVMGetInstructionParent(left) != header || LLVMGetNumSuccessors(branch) != 2 ||
      LLVMGetOperand(branch, 0) != test)
    return;
  unsigned entry = is_one_less(LLVMGetIncomingValue(left, 0), left);
  LLVMValueRef next = LLVMGetIncomingValue(left, !entry);
  // With no other use, nothing can tell that a negative count has become zero.
  if (!is_one_less(next, left) || ir_users(left).count != 2 || ir_users(next).count != 1)
    return;
  LLVMValueRef first = LLVMGetIncomingValue(left, entry);
  LLVMTypeRef type = comes_from_32_bits(first) ? int32_type : LLVMTypeOf(left);
  LLVMBasicBlockRef blocks[] = {LLVMGetIncomingBlock(left, entry),
                                LLVMGetIncomingBlock(left, !entry)};
  LLVMPositionBuilderBefore(builder, left);
  LLVMValueRef counter = LLVMBuildPhi(builder, type, "");
  LLVMValueRef values[COUNT_OF(blocks)];
  LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(blocks[0]));
  values[0] = LLVMBuildSelect(
      builder, LLVMBuildICmp(builder, LLVMIntSGT, first, LLVMConstNull(LLVMTypeOf(first)), ""),
      LLVMBuildTruncOrBitCast(builder, first, type, ""), LLVMConstNull(type), "");
  LLVMPositionBuilderBefore(builder, next);
  values[1] = LLVMBuildSub(builder, counter, LLVMConstInt(type, 1, false), "");
  LLVMAddIncoming(counter, values, blocks, COUNT_OF(blocks));
  LLVMPositionBuilderBefore(builder, test);
  LLVMReplaceAllUsesWith(test, LLVMBuildICmp(builder, LLVMIntNE, counter, LLVMConstNull(type), ""));
  unroll_only_once(LLVMGetBasicBlockTerminator(blocks[1]));
}

// Fortran's integers must not overflow. flang says so for few of the sums in a subscript.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a subscript's expression
static void rule_out_overflow(LLVMValueRef value, unsigned depth) {
  enum { DEEPEST = 16 };
  bool is_sum = is_operation(value, LLVMAdd) || is_operation(value, LLVMSub);
  if (depth > DEEPEST || !(is_sum || is_operation(value, LLVMMul) || is_operation(value, LLVMSExt)))
    return;
  if (is_sum && LLVMTypeOf(value) == int32_type)
    LLVMSetNSW(value, true);
  for (int index = 0; index < LLVMGetNumOperands(value); index++)
    rule_out_overflow(LLVMGetOperand(value, index), depth + 1);
}

void counters_simplify(LLVMModuleRef module, bool may_wrap) {
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    struct values instructions = ir_instructions(*function);
    FOR_EACH(next, &instructions) {
      if (LLVMIsAICmpInst(*next))
        count_down_to_zero(*next);
      else if (LLVMIsAGetElementPtrInst(*next) && !may_wrap)
        rule_out_overflow(LLVMGetOperand(*next, LLVMGetNumOperands(*next) - 1), 0);
    }
  }
}

// These passes know of no target here, and so take 64-bit sums to be as cheap as any.
void counters_widen(LLVMModuleRef module) { ir_run_passes(module, "function(loop(indvars))"); }
