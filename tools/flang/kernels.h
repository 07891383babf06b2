// The functions that flang makes of target regions and of the constructs in them.
#pragma once

#include "flang/ir.h"

// Of those for the region's variables. The hidden parameter is the last from release 23 on.
enum { KERNEL_FIRST_PARAMETER = LLVM_VERSION_MAJOR < 23 ? 1 : 0 };

bool is_kernel(LLVMValueRef function);
// The function is the body of a construct within a kernel or a routine.
bool is_outlined(LLVMValueRef function);

bool kernel_is_generic(LLVMValueRef kernel);
// The first instruction of the region, which a generic kernel's workers do not reach.
LLVMValueRef kernel_start(LLVMValueRef kernel);
// Returns a kernel that has the old one's name and body, and these parameters. The caller replaces
// the uses of the old parameters, and deletes the old kernel.
LLVMValueRef kernel_with_parameters(LLVMValueRef old, LLVMTypeRef *types, size_t count);

// Marks the outlined functions to be inlined, and moves variables of a fixed size out of loops.
void kernels_prepare_for_inlining(LLVMModuleRef module);

// Lets a GPU's link drop the routines that it has inlined or that nothing calls.
void kernels_hide_routines(LLVMModuleRef module);

// On the host device, a kernel is called once, and has to start its own teams.
void kernels_fork_teams(LLVMModuleRef module);

// From release 23 on, the host device passes a kernel one array, of its arguments' addresses. Clang
// compiles kernels for that, and flang does not.
void kernels_take_addresses(LLVMModuleRef module);

// flang has all threads run a `distribute` loop that holds one `parallel do`, and with it any other
// statements in that loop. This makes such kernels generic. LLVM's optimiser turns them SPMD again,
// and leaves those statements' stores to one thread.
void kernels_undo_unchecked_spmd(LLVMModuleRef module);
