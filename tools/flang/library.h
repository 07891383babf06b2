// Connects a module with the Fortran library in offload/device/fortran, and with the vendor's
// mathematical functions.
#pragma once

#include "flang/ir.h"

// Copies in what the module calls. Those copies are the module's own, so it can be done again.
void library_link(LLVMModuleRef module, const char *path);

enum vendor { VENDOR_NVIDIA, VENDOR_AMD };

// Makes calls such as exp and llvm.exp.f64 call libdevice or OCML. False if there are none.
bool library_use_vendor_math(LLVMModuleRef module, enum vendor vendor);
