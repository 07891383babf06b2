// Finds the program's own code on the calling thread's stack.
#pragma once

#include "support/source.h"

// Loads the unwinder, which a signal handler could not do.
void caller_prepare(void);
// The return address of the program's innermost call, or NULL.
const void *caller_of_runtime(void);
// In a signal handler: the same for the code that was interrupted, for source_of_call.
const void *caller_of_fault(void);
