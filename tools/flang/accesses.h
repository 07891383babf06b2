// What code does with a pointer, and with the pointers that it derives from it.
#pragma once

#include "flang/ir.h"

enum access {
  ACCESS_WRITES = 1 << 0,
  ACCESS_ESCAPES = 1 << 1, // the address is stored, or otherwise lost from sight
  ACCESS_PASSES = 1 << 2,  // to a function, which may do either
  ACCESS_SHARES = 1 << 3,  // with a parallel region, or a routine that may have one
  ACCESS_REGION_WRITES = 1 << 4,
};

// Reading sets no bit.
unsigned accesses_of(LLVMValueRef pointer);

// Whether the function has a parallel region or calls a routine that does. `if_unknown` is the
// answer for routines in other files.
bool may_reach_region(LLVMValueRef function, bool if_unknown);
