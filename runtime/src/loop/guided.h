// Guided loops.
#pragma once

#include "loop/static.h"
#include "state/team.h"

// How much of what the earlier chunks leave makes the next one. With uneven iterations, even the
// rounding can decide whether two long ones go to the same thread.
enum guided_style {
  GUIDED_AS_LIBGOMP, // an even share, rounded up
  GUIDED_AS_LIBOMP,  // half of one, rounded down
};

void guided_begin(struct loop *loop, enum guided_style style, int team_size);
// Empty when none is left. `number` gets the chunk's place in the loop.
struct span guided_next(struct loop *loop, uint64_t *number);
