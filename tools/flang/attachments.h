// flang 23 maps an array and its descriptor as separate items, and attaches one to the other with a
// third. flang 22 makes the array a member of the descriptor, which is what the other steps expect.
#pragma once

#include "flang/ir.h"

// Puts the maps of variables with descriptors in flang 22's form. Components stay as they are.
void attachments_fold(LLVMModuleRef host);
