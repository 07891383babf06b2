// The names of mapped variables and of source files, for messages and tools.
#pragma once

#include "flang/ir.h"

// flang writes ";file;name;line;column;;", and this makes it clang's ";name;file;line;column;;".
// flang also leaves out the names of implicit maps. They are taken from `hlfir`, its own earlier
// form of the file as text with locations, unless that is NULL.
void names_rewrite(LLVMModuleRef host, char *hlfir);

// The places of constructs have "FIRModule" for their file.
void names_set_source_file(LLVMModuleRef module, const char *file);
