// Gives a target region a runtime of our own, in which a team's threads are the lanes of a block.
#pragma once

#include "ptx/lanes.h"
#include "ptx/translate.h"

// Replaces the entry and fills in the kernel. After a refusal both are as they were.
refusal team_rewrite(struct ptx_program *program, struct ptx_statement *entry,
                     const struct ptx_symbol *region, struct ptx_kernel *kernel);
