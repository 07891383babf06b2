// The pools' memory.
#pragma once

#include "blocks.h"
#include "topology.h"

// The block that holds the whole range, which `agent` must be able to reach. `what` names the use.
struct block *block_for(const struct agent *agent, const void *address, size_t size,
                        const char *what);
