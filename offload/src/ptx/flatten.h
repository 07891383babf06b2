// Turns a target region that is one distributed loop, or is serial, into a kernel that needs
// neither gcc's runtime nor soft stacks.
#pragma once

#include "ptx/lanes.h"
#include "ptx/translate.h"

// Replaces the entry and fills in the kernel. After a refusal both are as they were.
refusal flatten(struct ptx_program *program, struct ptx_statement *entry,
                const struct ptx_symbol *region, uint32_t multiprocessors,
                struct ptx_kernel *kernel);
