// An element is loaded at its first use and stored at the end of the iteration, if it has changed.
// So memory is touched only where the program touches it, and no other thread can tell: an
// iteration that could synchronise with one is left alone.
#include "flang/elements.h"

#include "flang/aliases.h"
#include "support/table.h"

#define BEGIN "tomte.iteration_begins"
#define END "tomte.iteration_ends"

static void add_note(const char *name) {
  ir_add_attribute(ir_callee(ir_call_named(void_type, name, NULL, 0)), "noduplicate");
}

void elements_mark_iterations(LLVMModuleRef module) {
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    bool runs_loop = after_prefix(ir_name(*function), "__kmpc_") &&
                     strstr(ir_name(*function), "for_static_loop_");
    struct values calls = runs_loop ? ir_users(*function) : (struct values){0};
    FOR_EACH(call, &calls) {
      struct values body = ir_instructions(LLVMGetOperand(*call, 1));
      LLVMPositionBuilderBefore(builder, *body.items);
      add_note(BEGIN);
      FOR_EACH(next, &body) {
        if (!LLVMIsAReturnInst(*next))
          continue;
        LLVMPositionBuilderBefore(builder, *next);
        add_note(END);
      }
    }
  }
}

// ---- An iteration -----------------------------------------------------------------------------

struct iteration {
  LLVMValueRef begin, end;
  struct table instructions; // a set
  struct values loads, stores;
};

static struct key key_of(const void *pointer) { return (struct key){.first = (uintptr_t)pointer}; }

static bool is_inside(const struct iteration *iteration, LLVMValueRef value) {
  return table_get(&iteration->instructions, key_of(value)) != NULL;
}

static LLVMValueRef address_of(LLVMValueRef access) {
  return LLVMGetOperand(access, LLVMIsAStoreInst(access) != NULL);
}

static LLVMTypeRef type_of(LLVMValueRef access) {
  return LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

static bool is_pure(LLVMValueRef call) {
  unsigned memory = LLVMGetEnumAttributeKindForName("memory", strlen("memory"));
  LLVMValueRef callee = ir_callee(call);
  LLVMAttributeRef effects =
      callee ? LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex, memory) : NULL;
  return effects && LLVMGetEnumAttributeValue(effects) == 0;
}

static bool is_plain(LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
    return !LLVMGetOrdering(instruction) && !LLVMGetVolatile(instruction);
  if (LLVMIsACallInst(instruction))
    return is_pure(instruction);
  return !LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAAtomicCmpXchgInst(instruction) &&
         !LLVMIsAFenceInst(instruction) && !LLVMIsAAllocaInst(instruction) &&
         !LLVMIsAReturnInst(instruction);
}

static void add_successors(struct values *starts, LLVMValueRef instruction) {
  for (unsigned index = 0;
       LLVMIsATerminatorInst(instruction) && index < LLVMGetNumSuccessors(instruction); index++)
    *APPEND(starts) = LLVMGetFirstInstruction(LLVMGetSuccessor(instruction, index));
}

// False unless it is all plain computation, with one end.
static bool read_iteration(struct iteration *iteration) {
  struct values starts = {0};
  *APPEND(&starts) = LLVMGetNextInstruction(iteration->begin);
  while (starts.count) {
    for (LLVMValueRef next = starts.items[--starts.count]; next && !is_inside(iteration, next);
         next = LLVMGetNextInstruction(next)) {
      if (ir_is_call_of(next, END) && (!iteration->end || iteration->end == next)) {
        iteration->end = next;
        break;
      }
      if (!is_plain(next))
        return false;
      table_put(&iteration->instructions, key_of(next), next);
      if (LLVMIsALoadInst(next) || LLVMIsAStoreInst(next))
        *APPEND(LLVMIsALoadInst(next) ? &iteration->loads : &iteration->stores) = next;
      add_successors(&starts, next);
    }
  }
  return iteration->end != NULL;
}

static bool repeats(const struct iteration *iteration, LLVMValueRef instruction) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  struct table seen = {0};
  struct values starts = {0};
  add_successors(&starts, LLVMGetBasicBlockTerminator(block));
  for (size_t index = 0; index < starts.count; index++) {
    LLVMBasicBlockRef next = LLVMGetInstructionParent(starts.items[index]);
    LLVMValueRef last = LLVMGetBasicBlockTerminator(next);
    if (!is_inside(iteration, starts.items[index]) || !is_inside(iteration, last) ||
        table_get(&seen, key_of(next)))
      continue;
    table_put(&seen, key_of(next), next);
    add_successors(&starts, last);
  }
  return table_get(&seen, key_of(block)) != NULL;
}

// ---- Which accesses are to one element --------------------------------------------------------

static bool is_overwritten(const struct iteration *iteration, LLVMValueRef load) {
  FOR_EACH(store, &iteration->stores) {
    if (aliases_may_overlap(address_of(*store), address_of(load)))
      return true;
  }
  return false;
}

// Whether the two are computed alike, from what stays the same throughout the iteration.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a subscript's expression
static bool are_same(const struct iteration *iteration, LLVMValueRef left, LLVMValueRef right) {
  if (!is_inside(iteration, left) || !is_inside(iteration, right))
    return left == right;
  if (LLVMGetInstructionOpcode(left) != LLVMGetInstructionOpcode(right) ||
      LLVMTypeOf(left) != LLVMTypeOf(right) ||
      LLVMGetNumOperands(left) != LLVMGetNumOperands(right))
    return false;
  bool is_alike =
      LLVMIsABinaryOperator(left) || LLVMIsACastInst(left) || LLVMIsASelectInst(left) ||
      LLVMIsACallInst(left) || (LLVMIsALoadInst(left) && !is_overwritten(iteration, left)) ||
      (LLVMIsAICmpInst(left) && LLVMGetICmpPredicate(left) == LLVMGetICmpPredicate(right)) ||
      (LLVMIsAGetElementPtrInst(left) &&
       LLVMGetGEPSourceElementType(left) == LLVMGetGEPSourceElementType(right));
  for (int index = 0; is_alike && index < LLVMGetNumOperands(left); index++)
    is_alike = are_same(iteration, LLVMGetOperand(left, index), LLVMGetOperand(right, index));
  return is_alike;
}

// Adds the accesses to the store's element. False if any other might touch it.
static bool add_accesses(const struct iteration *iteration, LLVMValueRef store,
                         const struct values *candidates, struct values *found) {
  FOR_EACH(access, candidates) {
    if (!aliases_may_overlap(address_of(store), address_of(*access)))
      continue;
    if (type_of(*access) != type_of(store) ||
        !are_same(iteration, address_of(store), address_of(*access)))
      return false;
    *APPEND(found) = *access;
  }
  return true;
}

// ---- Rewriting --------------------------------------------------------------------------------

// Adds a block that runs just before `place` if the flag has that value, and moves the builder
// there.
static void begin_if(LLVMValueRef flag, bool value, LLVMValueRef place) {
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(place);
  LLVMBasicBlockRef head = ir_split_before(place);
  LLVMBasicBlockRef branch = LLVMInsertBasicBlockInContext(context, rest, "");
  LLVMPositionBuilderAtEnd(builder, head);
  LLVMBuildCondBr(builder, LLVMBuildLoad2(builder, LLVMInt1TypeInContext(context), flag, ""),
                  value ? branch : rest, value ? rest : branch);
  LLVMPositionBuilderAtEnd(builder, branch);
  LLVMPositionBuilderBefore(builder, LLVMBuildBr(builder, rest));
}

static void set_flag(LLVMValueRef flag, bool value) {
  LLVMBuildStore(builder, LLVMConstInt(LLVMInt1TypeInContext(context), value, false), flag);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a subscript's expression
static LLVMValueRef compute_again(const struct iteration *iteration, LLVMValueRef value) {
  if (!is_inside(iteration, value))
    return value;
  LLVMValueRef copy = LLVMInstructionClone(value);
  for (int index = 0; index < LLVMGetNumOperands(value); index++)
    LLVMSetOperand(copy, index, compute_again(iteration, LLVMGetOperand(value, index)));
  LLVMInsertIntoBuilder(builder, copy);
  return copy;
}

// The branch into the block if that is a loop of its own, or else NULL.
static LLVMValueRef entry_of_simple_loop(LLVMBasicBlockRef block) {
  struct values branches = ir_users(LLVMBasicBlockAsValue(block));
  LLVMValueRef own = LLVMGetBasicBlockTerminator(block);
  if (branches.count != 2 || (branches.items[0] != own && branches.items[1] != own))
    return NULL;
  LLVMValueRef entry = branches.items[branches.items[0] == own];
  return LLVMGetNumSuccessors(entry) == 1 ? entry : NULL;
}

// The test stays out of a simple loop, which LLVM would otherwise not unroll.
static void load_unless_known(const struct iteration *iteration, LLVMValueRef load,
                              LLVMValueRef value, LLVMValueRef is_known) {
  begin_if(is_known, false, entry_of_simple_loop(LLVMGetInstructionParent(load)) ?: load);
  LLVMBuildStore(builder, compute_again(iteration, load), value);
  set_flag(is_known, true);
}

static void keep_in_register(const struct iteration *iteration, const struct values *accesses) {
  LLVMValueRef store = *accesses->items;
  LLVMTypeRef type = type_of(store);
  LLVMPositionBuilderBefore(builder, iteration->begin);
  LLVMValueRef value = ir_local(type);
  LLVMValueRef is_known = ir_local(LLVMInt1TypeInContext(context));
  LLVMValueRef has_changed = ir_local(LLVMInt1TypeInContext(context));
  LLVMBuildStore(builder, LLVMConstNull(type),
                 value); // so that no iteration needs an earlier one's
  set_flag(is_known, false);
  set_flag(has_changed, false);

  begin_if(has_changed, true, iteration->end);
  LLVMValueRef address = compute_again(iteration, address_of(store));
  LLVMValueRef last_store = LLVMInstructionClone(store);
  LLVMSetOperand(last_store, 0, LLVMBuildLoad2(builder, type, value, ""));
  LLVMSetOperand(last_store, 1, address);
  LLVMInsertIntoBuilder(builder, last_store);

  FOR_EACH(access, accesses) {
    bool is_store = LLVMIsAStoreInst(*access) != NULL;
    if (!is_store)
      load_unless_known(iteration, *access, value, is_known);
    LLVMPositionBuilderBefore(builder, *access);
    set_flag(is_known, true);
    if (is_store)
      set_flag(has_changed, true);
    LLVMSetOperand(*access, is_store, value);
  }
}

static void improve(LLVMValueRef begin) {
  struct iteration iteration = {.begin = begin};
  LIST(struct values) elements = {0};
  if (!read_iteration(&iteration))
    return;
  FOR_EACH(store, &iteration.stores) {
    struct values accesses = {0};
    if (!aliases_is_separate(address_of(*store)) ||
        !add_accesses(&iteration, *store, &iteration.stores, &accesses) ||
        *accesses.items != *store)
      continue;
    bool is_updated_in_loop = false;
    FOR_EACH(update, &accesses) { is_updated_in_loop |= repeats(&iteration, *update); }
    if (is_updated_in_loop && add_accesses(&iteration, *store, &iteration.loads, &accesses))
      *APPEND(&elements) = accesses;
  }
  FOR_EACH(accesses, &elements) { keep_in_register(&iteration, accesses); }
}

void elements_keep_in_registers(LLVMModuleRef module) {
  // Copies of descriptors leave unused calls of memcpy behind. Rotation makes one block of a simple
  // loop, which is then entered only if it has an iteration.
  ir_run_passes(module, "function(dse,adce,loop(loop-rotate))");
  struct values begins = ir_calls_of(module, BEGIN);
  FOR_EACH(begin, &begins) { improve(*begin); }
  struct values ends = ir_calls_of(module, END);
  FOR_EACH(note, &begins) { LLVMInstructionEraseFromParent(*note); }
  FOR_EACH(note, &ends) { LLVMInstructionEraseFromParent(*note); }
}
