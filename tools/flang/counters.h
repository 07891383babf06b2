// Makes DO loops cheap to count and to unroll, and lets their addresses advance by plain additions.
//
// For a GPU, LLVM leaves a loop's variable at 32 bits. A Fortran address is a 64-bit product of
// subscripts and strides, so each access would then work out that product again.
#pragma once

#include "flang/ir.h"

// After ir_flatten. `may_wrap` is whether the program was compiled with -fwrapv.
void counters_simplify(LLVMModuleRef module, bool may_wrap);

// After the other steps, since it hides the loops' first shape.
void counters_widen(LLVMModuleRef module);
