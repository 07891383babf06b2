// Lets a loop read and write neighbouring fields with one instruction.
//
// A GPU moves up to 16 bytes at once, but only at an address that is a multiple of that size. The
// compiler knows only that a structure is aligned like its fields, though arrays of them nearly
// always start at such an address. So the kernel gets a second copy of its code that counts on
// that, and goes on in the first as soon as it meets an array that does not.
#pragma once

#include "link/ptx.h"

// Where the first copy begins.
#define UNALIGNED_LABEL "$L__unaligned"

// It copies the kernel's text, so the kernel must have no other edits pending.
void wide_merge_accesses(struct module *module, struct function *kernel);
