// Guided loops.
#pragma once

#include "loop/static.h"
#include "state/team.h"

// Each chunk is the `divisor`-th part of what the chunks before it leave.
void guided_begin(struct loop *loop, uint64_t divisor);
// Empty when none is left. `number` gets the chunk's place in the loop.
struct span guided_next(struct loop *loop, uint64_t *number);
