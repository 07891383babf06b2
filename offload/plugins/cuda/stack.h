// The size of the threads' stacks, which is one setting for the whole context.
#pragma once

#include "elf_image.h"

// The driver sizes the stacks itself for kernels whose need nvlink could work out. For one with
// recursion, which tasks and nested regions amount to, it leaves 1 KiB; this raises that.
// The device's context must be current.
void stack_make_room_for(const struct elf_image *image);
