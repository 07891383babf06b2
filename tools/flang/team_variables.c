#include "flang/team_variables.h"

#include "flang/accesses.h"
#include "flang/kernels.h"
#include "flang/regions.h"

// A kernel can declare 48 KiB on NVIDIA and 64 on AMD, of which the runtime takes a little.
enum { SHARED_ADDRESS_SPACE = 3, MOST_SHARED_BYTES = 40 << 10 };

uint64_t variable_element_count(LLVMValueRef variable) {
  LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(variable, 0));
  return count ? LLVMConstIntGetZExtValue(count) : 0;
}

static uint64_t element_size(LLVMValueRef variable) {
  return ir_size_of(ir_module_of(variable), LLVMGetAllocatedType(variable));
}

uint64_t variable_size(LLVMValueRef variable) {
  return variable_element_count(variable) * element_size(variable);
}

// The intrinsic's name includes the address spaces of its operands.
static void redeclare_memory_intrinsic(LLVMValueRef call) {
  LLVMValueRef operands[4];
  LLVMTypeRef types[3];
  size_t count = 0;
  for (unsigned index = 0; index < COUNT_OF(operands); index++) {
    operands[index] = LLVMGetOperand(call, index);
    bool is_fill_byte = index == 1 && LLVMIsAMemSetInst(call);
    if (index < COUNT_OF(types) && !is_fill_byte)
      types[count++] = LLVMTypeOf(operands[index]);
  }
  unsigned id = LLVMGetIntrinsicID(ir_callee(call));
  ir_call(LLVMGetIntrinsicDeclaration(ir_module_of(call), id, types, count), operands,
          COUNT_OF(operands));
  LLVMInstructionEraseFromParent(call);
}

// On AMD the two pointers have different types, which rules out a plain replacement.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of address computations
static void replace_pointer(LLVMValueRef old, LLVMValueRef new) {
  struct values users = ir_users(old);
  FOR_EACH(item, &users) {
    LLVMValueRef user = *item;
    if (ir_callee(user) && after_prefix(ir_name(ir_callee(user)), "llvm.lifetime.")) {
      LLVMInstructionEraseFromParent(user);
      continue;
    }
    struct values operands = {0};
    for (int index = 0; index < LLVMGetNumOperands(user); index++) {
      if (LLVMGetOperand(user, index) == old)
        LLVMSetOperand(user, index, new);
      *APPEND(&operands) = LLVMGetOperand(user, index);
    }
    if (LLVMTypeOf(old) == LLVMTypeOf(new))
      continue;
    LLVMPositionBuilderBefore(builder, user);
    if (LLVMIsAAddrSpaceCastInst(user))
      replace_pointer(user, new);
    else if (LLVMIsAGetElementPtrInst(user) && operands.count)
      replace_pointer(user, LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(user), new,
                                          operands.items + 1, operands.count - 1, ""));
    else if (LLVMIsAMemIntrinsic(user))
      redeclare_memory_intrinsic(user);
  }
  LLVMInstructionEraseFromParent(old);
}

// A function whose variables are being moved. Its exits are where they must be freed.
struct frame {
  LLVMValueRef function;
  struct values exits;
  uint64_t shared_bytes;
};

static LLVMValueRef in_shared_memory(LLVMValueRef variable) {
  LLVMTypeRef type =
      LLVMArrayType2(LLVMGetAllocatedType(variable), variable_element_count(variable));
  LLVMValueRef global = LLVMAddGlobalInAddressSpace(ir_module_of(variable), type,
                                                    "tomte_team_variable", SHARED_ADDRESS_SPACE);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMSetInitializer(global, LLVMGetUndef(type));
  LLVMSetAlignment(global, LLVMGetAlignment(variable));
  return LLVMConstAddrSpaceCast(global, pointer_type);
}

// These blocks form a stack, so each is made before and freed after those of earlier calls.
static LLVMValueRef on_shared_stack(struct frame *frame, LLVMValueRef variable) {
  LLVMValueRef size = ir_int64(variable_size(variable));
  LLVMPositionBuilderBefore(builder,
                            LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(frame->function)));
  LLVMValueRef block = IR_CALL(pointer_type, "__kmpc_alloc_shared", size);
  FOR_EACH(exit, &frame->exits) {
    LLVMPositionBuilderBefore(builder, *exit);
    IR_CALL(void_type, "__kmpc_free_shared", block, size);
  }
  return block;
}

// A variable's size may change from one iteration to the next, so a slot holds its latest block.
static LLVMValueRef on_heap(struct frame *frame, LLVMValueRef variable) {
  LLVMPositionBuilderBefore(builder, variable);
  LLVMValueRef slot = ir_local(pointer_type);
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(slot));
  LLVMBuildStore(builder, LLVMConstNull(pointer_type), slot);

  bool is_before_kernel = is_kernel(frame->function) && LLVMGetInstructionParent(variable) ==
                                                            LLVMGetEntryBasicBlock(frame->function);
  LLVMPositionBuilderBefore(builder, is_before_kernel ? kernel_start(frame->function) : variable);
  LLVMValueRef count = LLVMBuildZExtOrBitCast(builder, LLVMGetOperand(variable, 0), int64_type, "");
  LLVMValueRef block = IR_CALL(pointer_type, "tomte_fortran_renew_block", slot,
                               LLVMBuildMul(builder, count, ir_int64(element_size(variable)), ""));
  FOR_EACH(exit, &frame->exits) {
    LLVMPositionBuilderBefore(builder, *exit);
    IR_CALL(void_type, "tomte_fortran_drop_block", slot);
  }
  return block;
}

static LLVMValueRef new_home(struct frame *frame, LLVMValueRef variable) {
  uint64_t size = variable_size(variable);
  if (size && !is_kernel(frame->function))
    return on_shared_stack(frame, variable);
  if (!size || frame->shared_bytes + size > MOST_SHARED_BYTES)
    return on_heap(frame, variable);
  frame->shared_bytes += size;
  return in_shared_memory(variable);
}

// LLVM's optimiser may have all threads run a kernel's own code, and leaves its stores to one of
// them. It overlooks memcpy and the like, so here only the main thread gets a length.
static void guard_memory_intrinsics(LLVMValueRef kernel) {
  enum { LENGTH = 2 };
  struct values instructions = ir_instructions(kernel);
  FOR_EACH(call, &instructions) {
    if (!LLVMIsAMemIntrinsic(*call) || LLVMIsAAllocaInst(ir_base_of(LLVMGetOperand(*call, 0))))
      continue;
    LLVMValueRef length = LLVMGetOperand(*call, LENGTH);
    LLVMPositionBuilderBefore(builder, *call);
    LLVMValueRef is_main =
        ir_call_named(LLVMInt1TypeInContext(context), "tomte_fortran_begin_team_write", NULL, 0);
    LLVMSetOperand(
        *call, LENGTH,
        LLVMBuildSelect(builder, is_main, length, LLVMConstNull(LLVMTypeOf(length)), ""));
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(*call));
    ir_call_named(void_type, "tomte_fortran_end_team_write", NULL, 0);
  }
}

static int compare_sizes(const void *left, const void *right) {
  return compare_numbers((int64_t)variable_size(*(const LLVMValueRef *)left),
                         (int64_t)variable_size(*(const LLVMValueRef *)right));
}

void team_variables_share(LLVMValueRef function) {
  // A routine is mostly called by every thread of a loop, and would then take its variables from
  // the heap. So only a kernel prepares for a region in another file.
  if (!may_reach_region(function, is_kernel(function)))
    return;
  struct frame frame = {.function = function};
  struct values variables = {0};
  struct values instructions = ir_instructions(function);
  FOR_EACH(next, &instructions) {
    if (LLVMIsAAllocaInst(*next) && accesses_of(*next) & (ACCESS_SHARES | ACCESS_ESCAPES))
      *APPEND(&variables) = *next;
    if (is_kernel(function) ? ir_is_call_of(*next, "__kmpc_target_deinit")
                            : LLVMIsAReturnInst(*next) != NULL)
      *APPEND(&frame.exits) = *next;
  }
  uint64_t total = 0;
  FOR_EACH(variable, &variables) { total += variable_size(*variable); }
  // These would go on the heap, which thousands of teams could exhaust. That risk is taken only for
  // a region that is known to exist.
  if (total > MOST_SHARED_BYTES && !may_reach_region(function, false))
    return;
  SORT(&variables, compare_sizes);
  FOR_EACH(variable, &variables) { replace_pointer(*variable, new_home(&frame, *variable)); }
  if (is_kernel(function))
    guard_memory_intrinsics(function);
}
