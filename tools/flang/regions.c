#include "flang/regions.h"

#include "flang/accesses.h"
#include "flang/kernels.h"
#include "flang/stack_notes.h"
#include "flang/team_variables.h"

// A marker has the operands of PARALLEL up to the body, and then the arguments.
enum { FIRST_ARGUMENT = BODY + 1 };
// A body's first two parameters point to thread numbers.
enum { FIRST_PARAMETER = 2 };
enum { USUAL_ARGUMENTS = 32, MOST_ARGUMENTS = 256 };
// Enough for the descriptor of an array of rank 5.
enum { MOST_WORDS_OF_VARIABLE = 20 };

unsigned region_argument_count(LLVMValueRef marker) {
  return LLVMGetNumArgOperands(marker) - FIRST_ARGUMENT;
}

LLVMValueRef region_argument(LLVMValueRef marker, unsigned index) {
  return LLVMGetOperand(marker, FIRST_ARGUMENT + index);
}

LLVMValueRef region_parameter(LLVMValueRef marker, unsigned index) {
  return LLVMGetParam(LLVMGetOperand(marker, BODY), FIRST_PARAMETER + index);
}

static void replace_with_marker(LLVMValueRef call, LLVMValueRef body,
                                const struct values *arguments) {
  struct values operands = {0};
  for (unsigned index = 0; index < BODY; index++)
    *APPEND(&operands) = LLVMGetOperand(call, index);
  *APPEND(&operands) = body;
  FOR_EACH(argument, arguments) { *APPEND(&operands) = *argument; }
  LLVMModuleRef module = ir_module_of(call);
  LLVMValueRef marker =
      LLVMGetNamedFunction(module, REGION_MARKER)
          ?: LLVMAddFunction(module, REGION_MARKER, LLVMFunctionType(void_type, NULL, 0, true));
  LLVMPositionBuilderBefore(builder, call);
  ir_call(marker, operands.items, operands.count);
  LLVMInstructionEraseFromParent(call);
}

// The list has one entry, the struct, unless the region uses no outside variable.
static void mark_region(LLVMValueRef call) {
  LLVMValueRef body = LLVMGetOperand(call, BODY);
  struct values arguments = {0};
  LLVMPositionBuilderBefore(builder, call);
  for (unsigned index = 0; FIRST_PARAMETER + index < LLVMCountParams(body); index++)
    *APPEND(&arguments) = LLVMBuildLoad2(
        builder, pointer_type, ir_word_at(LLVMGetOperand(call, ARGUMENT_LIST), index), "");
  replace_with_marker(call, body, &arguments);
}

static bool has_pointer_at(LLVMModuleRef module, LLVMTypeRef type, uint64_t offset) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
  for (;;) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && ir_size_of(module, type)) {
      type = LLVMGetElementType(type);
      offset %= ir_size_of(module, type);
    } else if (LLVMGetTypeKind(type) == LLVMStructTypeKind && ir_size_of(module, type)) {
      unsigned field = LLVMElementAtOffset(layout, type, offset);
      offset -= LLVMOffsetOfElement(layout, type, field);
      type = LLVMStructGetTypeAtIndex(type, field);
    } else {
      return type == pointer_type && offset == 0;
    }
  }
}

// How one argument reaches the new body.
struct passing {
  enum { AS_IT_IS, AS_CONSTANT, AS_COPY } kind;
  LLVMValueRef variable; // the alloca of a copy
  uint64_t size;
};

static size_t words_in(uint64_t size) { return (size + WORD_SIZE - 1) / WORD_SIZE; }

// The last word may be short.
static LLVMTypeRef type_of_word(struct passing copy, size_t index) {
  uint64_t left = copy.size - index * WORD_SIZE;
  if (left < WORD_SIZE)
    return LLVMIntTypeInContext(context, left * 8);
  return has_pointer_at(ir_module_of(copy.variable), LLVMGetAllocatedType(copy.variable),
                        index * WORD_SIZE)
             ? pointer_type
             : int64_type;
}

// Each thread can have a copy of a small variable of the team's that no region changes.
static struct passing choose_passing(LLVMValueRef argument, size_t room) {
  LLVMValueRef variable = LLVMIsAAllocaInst(
      LLVMIsAAddrSpaceCastInst(argument) ? LLVMGetOperand(argument, 0) : argument);
  uint64_t size = variable ? variable_size(variable) : 0;
  if (!size || words_in(size) > room ||
      (words_in(size) > MOST_WORDS_OF_VARIABLE && !after_prefix(ir_name(variable), "structArg")) ||
      accesses_of(variable) & (ACCESS_ESCAPES | ACCESS_REGION_WRITES))
    return (struct passing){.kind = AS_IT_IS};
  return (struct passing){AS_COPY, variable, size};
}

static void load_words(struct passing copy, LLVMValueRef address, struct values *arguments) {
  for (size_t index = 0; index < words_in(copy.size); index++) {
    LLVMTypeRef type = type_of_word(copy, index);
    LLVMValueRef word = LLVMBuildLoad2(builder, type, ir_word_at(address, index), "");
    LLVMSetAlignment(word, 1);
    *APPEND(arguments) =
        type == pointer_type ? word : LLVMBuildZExtOrBitCast(builder, word, int64_type, "");
  }
}

static LLVMValueRef rebuild_copy(struct passing copy, LLVMValueRef body, unsigned *parameter) {
  LLVMValueRef local = ir_local(
      LLVMArrayType2(LLVMGetAllocatedType(copy.variable), variable_element_count(copy.variable)));
  for (size_t index = 0; index < words_in(copy.size); index++) {
    LLVMValueRef word = LLVMGetParam(body, (*parameter)++);
    LLVMBuildStore(builder, LLVMBuildTruncOrBitCast(builder, word, type_of_word(copy, index), ""),
                   ir_word_at(local, index));
  }
  return local;
}

static LLVMValueRef make_body(LLVMValueRef marker, const struct passing *passings,
                              const struct values *arguments) {
  LLVMValueRef old = LLVMGetOperand(marker, BODY);
  LLVMTypeRef types[FIRST_PARAMETER + MOST_ARGUMENTS] = {pointer_type, pointer_type};
  for (size_t index = 0; index < arguments->count; index++)
    types[FIRST_PARAMETER + index] = LLVMTypeOf(arguments->items[index]);
  LLVMValueRef body = ir_begin_function(ir_module_of(marker), ir_name(old), types,
                                        FIRST_PARAMETER + arguments->count);
  ir_copy_attributes(body, old);
  struct values passed = {0};
  unsigned parameter = 0;
  while (parameter < FIRST_PARAMETER)
    *APPEND(&passed) = LLVMGetParam(body, parameter++);
  for (unsigned index = 0; index < region_argument_count(marker); index++) {
    LLVMValueRef argument = region_argument(marker, index);
    if (passings[index].kind == AS_COPY)
      argument = rebuild_copy(passings[index], body, &parameter);
    else if (passings[index].kind == AS_IT_IS)
      argument = LLVMGetParam(body, parameter++);
    else if (!LLVMIsConstant(argument))
      argument = LLVMGetUndef(LLVMTypeOf(argument));
    *APPEND(&passed) = argument;
  }
  ir_call(old, passed.items, passed.count);
  LLVMBuildRetVoid(builder);
  return body;
}

// Replaces pointers to variables by their contents, which may be such pointers again, and leaves
// out what is constant or unused. False if there is nothing more to do.
static bool simplify_arguments(LLVMValueRef marker) {
  unsigned count = region_argument_count(marker);
  struct passing passings[MOST_ARGUMENTS];
  struct values arguments = {0};
  bool has_changed = false;
  LLVMPositionBuilderBefore(builder, marker);
  for (unsigned index = 0; index < count; index++) {
    LLVMValueRef argument = region_argument(marker, index);
    size_t room = MOST_ARGUMENTS - arguments.count - (count - index - 1);
    if (LLVMIsConstant(argument) || !LLVMGetFirstUse(region_parameter(marker, index)))
      passings[index] = (struct passing){.kind = AS_CONSTANT};
    else
      passings[index] = choose_passing(argument, room);
    if (passings[index].kind == AS_COPY)
      load_words(passings[index], argument, &arguments);
    else if (passings[index].kind == AS_IT_IS)
      *APPEND(&arguments) = argument;
    has_changed |= passings[index].kind != AS_IT_IS;
  }
  if (has_changed)
    replace_with_marker(marker, make_body(marker, passings, &arguments), &arguments);
  return has_changed;
}

// The runtime calls a region with 0, 1, 32 or 256 pointers, the last of which may be spare
// (constructs/outlined.c). The link inlines a function that has just those parameters.
static LLVMValueRef make_outlined(LLVMValueRef body) {
  unsigned count = LLVMCountParams(body) - FIRST_PARAMETER;
  if (count > 1)
    count = count <= USUAL_ARGUMENTS ? USUAL_ARGUMENTS : MOST_ARGUMENTS;
  LLVMTypeRef types[FIRST_PARAMETER + MOST_ARGUMENTS];
  for (size_t index = 0; index < COUNT_OF(types); index++)
    types[index] = pointer_type;
  LLVMValueRef outlined =
      ir_begin_function(LLVMGetGlobalParent(body), ir_name(body), types, FIRST_PARAMETER + count);
  ir_copy_attributes(outlined, body);
  struct values passed = {0};
  for (unsigned index = 0; index < LLVMCountParams(body); index++)
    *APPEND(&passed) = LLVMBuildPointerCast(builder, LLVMGetParam(outlined, index),
                                            LLVMTypeOf(LLVMGetParam(body, index)), "");
  ir_call(body, passed.items, passed.count);
  LLVMBuildRetVoid(builder);
  return outlined;
}

static LLVMValueRef make_wrapper(LLVMValueRef body) {
  LLVMValueRef wrapper =
      ir_begin_function(LLVMGetGlobalParent(body), new_text("%s_wrapper", ir_name(body)),
                        (LLVMTypeRef[]){LLVMInt16TypeInContext(context), int32_type}, 2);
  ir_copy_attributes(wrapper, body);
  struct values passed = {0};
  for (unsigned index = 0; index < FIRST_PARAMETER; index++) {
    LLVMValueRef number = *APPEND(&passed) = ir_local(int32_type);
    LLVMBuildStore(builder, index == 0 ? LLVMGetParam(wrapper, 1) : ir_int32(0), number);
  }
  LLVMValueRef list = ir_local(pointer_type);
  IR_CALL(void_type, "__kmpc_get_shared_variables", list);
  list = LLVMBuildLoad2(builder, pointer_type, list, "");
  for (unsigned index = FIRST_PARAMETER; index < LLVMCountParams(body); index++)
    *APPEND(&passed) = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(body, index)),
                                      ir_word_at(list, index - FIRST_PARAMETER), "");
  ir_call(body, passed.items, passed.count);
  LLVMBuildRetVoid(builder);
  return wrapper;
}

// A routine's caller in another file may have left the arguments on its stack, not knowing of the
// region. Then the thread that owns that stack has to run the region alone. See stack_notes.h for
// the warning.
static LLVMValueRef unless_arguments_are_on_stack(LLVMValueRef is_enabled, LLVMValueRef routine) {
  for (LLVMValueRef next = LLVMGetFirstParam(routine); next; next = LLVMGetNextParam(next))
    if (LLVMTypeOf(next) == pointer_type)
      is_enabled = IR_CALL(int32_type, "tomte_fortran_unless_on_stack", is_enabled, next);
  return is_enabled;
}

static void lower_marker(LLVMValueRef marker) {
  LLVMValueRef operands[OPERAND_COUNT];
  for (unsigned index = 0; index <= BODY; index++)
    operands[index] = LLVMGetOperand(marker, index);
  operands[WRAPPER] = make_wrapper(operands[BODY]);
  operands[BODY] = make_outlined(operands[BODY]);
  unsigned count = region_argument_count(marker);
  LLVMPositionBuilderBefore(builder, marker);
  operands[ARGUMENT_LIST] = ir_local(LLVMArrayType2(pointer_type, count));
  for (unsigned index = 0; index < count; index++) {
    LLVMValueRef word = region_argument(marker, index);
    if (LLVMTypeOf(word) != pointer_type)
      word = LLVMBuildIntToPtr(builder, word, pointer_type, "");
    LLVMBuildStore(builder, word, ir_word_at(operands[ARGUMENT_LIST], index));
  }
  operands[ARGUMENT_COUNT] = ir_int64(count);
  operands[IS_STRICT] = ir_int32(0);
  LLVMValueRef function = ir_function_of(marker);
  if (!is_kernel(function))
    operands[IS_ENABLED] = unless_arguments_are_on_stack(operands[IS_ENABLED], function);
  ir_call_named(void_type, PARALLEL, operands, OPERAND_COUNT);
  LLVMInstructionEraseFromParent(marker);
}

// A region within a region has one thread, and in an SPMD kernel each thread has its own variables.
static bool may_run_on_main_thread(LLVMValueRef function) {
  return is_kernel(function) ? kernel_is_generic(function) : !is_outlined(function);
}

// A region in such a loop's body would be overlooked, and get pointers to the main thread's stack.
static void require_distribute_inlined(LLVMModuleRef module) {
  if (ir_calls_of(module, "__kmpc_distribute_static_loop_4u").count ||
      ir_calls_of(module, "__kmpc_distribute_static_loop_8u").count)
    give_up("LLVM has not inlined a distribute loop, which is a bug in Tomte");
}

void regions_rewrite(LLVMModuleRef module) {
  require_distribute_inlined(module);
  struct values calls = ir_calls_of(module, PARALLEL);
  FOR_EACH(call, &calls) {
    if (may_run_on_main_thread(ir_function_of(*call)))
      mark_region(*call);
  }
  for (bool has_changed = LLVMGetNamedFunction(module, REGION_MARKER); has_changed;) {
    ir_flatten(module);
    has_changed = false;
    calls = ir_calls_of(module, REGION_MARKER);
    FOR_EACH(marker, &calls) { has_changed |= simplify_arguments(*marker); }
  }
  struct values functions = ir_functions(module);
  FOR_EACH(function, &functions) {
    if (LLVMIsDeclaration(*function) || !may_run_on_main_thread(*function))
      continue;
    team_variables_share(*function);
    stack_notes_add(*function);
  }
  calls = ir_calls_of(module, REGION_MARKER);
  FOR_EACH(marker, &calls) { lower_marker(*marker); }
}
