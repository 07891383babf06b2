// Drops the implicit maps of variables that a kernel never touches.
//
// flang maps an array that is `private` on a combined construct, as `tofrom`. That costs two
// copies, and with `nowait` the second lands on a stack frame that has returned.
#pragma once

#include "flang/ir.h"

void unused_maps_drop(LLVMModuleRef host);
