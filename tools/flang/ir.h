// What the steps share for reading and changing LLVM's IR.
#pragma once

#include "support/basics.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>

struct values {
  LLVMValueRef *items;
  size_t count, capacity;
};

// Everything lives in one context, and `builder` has no position to begin with.
extern LLVMContextRef context;
extern LLVMBuilderRef builder;
extern LLVMTypeRef void_type, pointer_type, int32_type, int64_type;
void ir_start(void);

enum { WORD_SIZE = 8 };

// A lazy module has no function bodies until it is linked into another.
LLVMModuleRef ir_read(const char *path, bool is_lazy);
void ir_write(LLVMModuleRef module, const char *path);
// The passes are in the syntax of opt's -passes.
void ir_run_passes(LLVMModuleRef module, const char *passes);
// Inlines all that is marked for it, and moves variables to registers.
void ir_flatten(LLVMModuleRef module);

// These lists are copies, so the IR may change while they are walked.
struct values ir_functions(LLVMModuleRef module);
struct values ir_instructions(LLVMValueRef function);
struct values ir_users(LLVMValueRef value);
struct values ir_calls_of(LLVMModuleRef module, const char *name);

const char *ir_name(LLVMValueRef value);
void ir_rename(LLVMValueRef value, const char *name);
// NULL unless the value is a direct call.
LLVMValueRef ir_callee(LLVMValueRef value);
bool ir_is_call_of(LLVMValueRef value, const char *name);
// What a pointer is derived from by offsets and casts.
LLVMValueRef ir_base_of(LLVMValueRef pointer);
LLVMValueRef ir_function_of(LLVMValueRef instruction);
LLVMModuleRef ir_module_of(LLVMValueRef instruction);
uint64_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type);
LLVMValueRef ir_int32(int32_t number);
LLVMValueRef ir_int64(uint64_t number);
// The operand may be NULL.
LLVMMetadataRef ir_named_node(const char *name, LLVMMetadataRef operand);
void ir_add_attribute(LLVMValueRef function, const char *name);
void ir_copy_attributes(LLVMValueRef to, LLVMValueRef from);

// Moves the instructions before `place` to a new block, which takes over the branches to the old
// one and has yet to be ended.
LLVMBasicBlockRef ir_split_before(LLVMValueRef place);

// An internal function that returns nothing. The builder is left in its first block.
LLVMValueRef ir_begin_function(LLVMModuleRef module, const char *name, LLVMTypeRef *parameters,
                               size_t count);

// These add instructions where the builder is.
void ir_move_here(LLVMValueRef instruction);
LLVMValueRef ir_call(LLVMValueRef function, LLVMValueRef *arguments, size_t count);
// Declares the function, by the types of the arguments, if the module lacks it.
LLVMValueRef ir_call_named(LLVMTypeRef result, const char *name, LLVMValueRef *arguments,
                           size_t count);
#define IR_CALL(result, name, ...)                                                                 \
  ir_call_named(result, name, (LLVMValueRef[]){__VA_ARGS__},                                       \
                COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))
// A variable at the start of the function, as a plain pointer: AMD's stack has an address space.
LLVMValueRef ir_local(LLVMTypeRef type);
LLVMValueRef ir_word_at(LLVMValueRef base, size_t index);
