// What the Fortran library must know of derived types. A mapped descriptor points to its type's
// description in host memory, so the library cannot look for itself.
#pragma once

#include "flang/ir.h"

// Defines tomte_fortran_may_need_deep_copy and ..._initialization, if the module calls them.
void types_describe(LLVMModuleRef module);
