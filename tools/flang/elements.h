// Keeps an array element in a register while a loop's iteration updates it.
//
// Fortran code sums straight into an element, as in `b(i) = b(i) + ...`. LLVM takes the load and
// the store out of one plain inner loop. It cannot where there are several loops, or the update is
// under a condition, and on a GPU each such store and reload goes to the L2 cache.
#pragma once

#include "flang/ir.h"

// Before the bodies of the loops are inlined: notes where each iteration begins and ends.
void elements_mark_iterations(LLVMModuleRef module);

// After ir_flatten, and while the parameters have their labels (see aliases.h). It removes the
// notes.
void elements_keep_in_registers(LLVMModuleRef module);
