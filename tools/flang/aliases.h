// Tells LLVM which of a kernel's arrays cannot overlap.
//
// Fortran promises that of most variables. flang passes it on only for explicit-shape arrays
// outside use_device_addr, and without it each store to one array holds up the loads from all
// others.
#pragma once

#include "flang/hlfir.h"
#include "flang/ir.h"

// Puts a call around each parameter that is a separate variable, so that later steps keep track of
// it. The kernels must have the parameters that flang gave them.
void aliases_label_parameters(LLVMModuleRef module, const struct target_regions *targets);

// After ir_flatten, these tell whether an address is in such a variable, and whether two accesses
// might touch the same memory.
bool aliases_is_separate(LLVMValueRef pointer);
bool aliases_may_overlap(LLVMValueRef first, LLVMValueRef second);

// Turns those calls into alias scopes on the loads and stores.
void aliases_mark_accesses(LLVMModuleRef module);
