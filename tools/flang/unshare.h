// flang 23 takes every variable that a region or a routine might see from the runtime's shared
// stack, even on the host device, and in a routine that every thread calls. That stack is small,
// and the rest goes on the heap. regions.h and team_variables.h need to share far fewer.
#pragma once

#include "flang/ir.h"

// Puts such variables back on the thread's stack and drops the regions' wrappers, as in flang 22.
void unshare_variables(LLVMModuleRef module);
