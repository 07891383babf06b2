// The size of the threads' stacks, which is one setting for the whole context.
#pragma once

#include "elf_image.h"

// The driver sizes the stacks itself for kernels whose need is known, and then this gives 0. For
// one with recursion, which tasks and nested regions amount to, the driver leaves only 1 KiB.
// Nor does it leave more for alloca, as in Fortran's automatic arrays, which only the PTX shows.
// The answer holds for a cubin that nvlink has made. The link step works it out from such a cubin
// and puts it in the appendix.
size_t stack_bytes_to_reserve(const struct elf_image *image, bool has_alloca);
