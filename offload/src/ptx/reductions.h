// Gathers the updates with which teams or threads end their reductions, and makes fewer.
#pragma once

#include "ptx/lanes.h"

// All threads of a block of FLAT_BLOCK, or all lanes of a warp, must come to the end of the body.
enum gathering { GATHER_IN_BLOCK, GATHER_IN_WARP };

// Each team or thread starts at a mark with `ends_walks`, and passes `iterations` if it has any.
// Refuses a kernel in which starting and ending one costs much more than a reduction does.
refusal reductions_gather(struct ptx_body *body, struct ptx_instruction *iterations,
                          enum gathering gathering);
