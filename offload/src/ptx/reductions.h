// Gathers the updates with which teams or threads end their reductions, and makes fewer.
#pragma once

#include "ptx/lanes.h"

// All threads of a block of FLAT_BLOCK, or all lanes of a warp, must come to the end of the body.
enum gathering { GATHER_IN_BLOCK, GATHER_IN_WARP };

// Each team or thread starts at a mark with `ends_walks`, and passes `iterations` if it has any.
// `argument` is the register that will hold the parallel region's argument, or NULL. Also refuses
// a kernel in which starting and ending a team or thread costs much more than a reduction does.
refusal reductions_gather(struct ptx_body *body, struct ptx_instruction *iterations,
                          const struct ptx_register *argument, enum gathering gathering);
