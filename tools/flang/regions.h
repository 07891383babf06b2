// Gives the parallel regions of a generic-mode kernel, and of routines, the team's threads.
//
// flang 22 passes a region one struct on the main thread's stack, which no other thread of a GPU
// can read, and no wrapper for workers to call. This makes of it what clang would: separate
// arguments, a wrapper, and shared memory for the variables that a region writes. LLVM's optimiser
// can then turn the kernel SPMD as well.
#pragma once

#include "flang/ir.h"

// The runtime's entry point for a region, and its operands.
#define PARALLEL "__kmpc_parallel_60"
enum { IS_ENABLED = 2, BODY = 5, WRAPPER, ARGUMENT_LIST, ARGUMENT_COUNT, IS_STRICT, OPERAND_COUNT };

void regions_rewrite(LLVMModuleRef module);

// While that works, a call of this function stands for each region.
#define REGION_MARKER "tomte.region"

unsigned region_argument_count(LLVMValueRef marker);
LLVMValueRef region_argument(LLVMValueRef marker, unsigned index);
// What the region's function calls that argument.
LLVMValueRef region_parameter(LLVMValueRef marker, unsigned index);
