// Leaves the notes from which the link step warns of a region that will have one thread. See
// link/stack_warning.h.
#pragma once

#include "flang/ir.h"

// For a function that a team's main thread may run alone, once its variables have been shared and
// while markers stand for its regions.
void stack_notes_add(LLVMValueRef function);
