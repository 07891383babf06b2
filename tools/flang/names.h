// The names of mapped variables, for messages and tools.
#pragma once

#include "flang/ir.h"

// flang writes ";file;name;line;column;;", and this makes it clang's ";name;file;line;column;;".
// flang also leaves out the names of implicit maps. They are taken from `hlfir`, its own earlier
// form of the file as text with locations, unless that is NULL.
void names_rewrite(LLVMModuleRef host, char *hlfir);
