// The names of mapped variables and of source files, for messages and tools.
#pragma once

#include "flang/hlfir.h"
#include "flang/ir.h"

// flang writes ";file;name;line;column;;", and this makes it clang's ";name;file;line;column;;".
// flang also leaves out the names of implicit maps. They are taken from `targets`, which may be
// empty.
void names_rewrite(LLVMModuleRef host, const struct target_regions *targets);

// The places of constructs have "FIRModule" for their file.
void names_set_source_file(LLVMModuleRef module, const char *file);
