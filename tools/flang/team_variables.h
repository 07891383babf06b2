// Variables that a team's main thread may share with the other threads.
#pragma once

#include "flang/ir.h"

// For an alloca. Both are 0 if the number of elements is not a constant.
uint64_t variable_element_count(LLVMValueRef variable);
uint64_t variable_size(LLVMValueRef variable);

// Moves the function's variables that other threads may reach from the stack, which is private on a
// GPU, to shared memory or the heap.
void team_variables_share(LLVMValueRef function);
