// Nonmonotonic dynamic loops, with no line that the whole team writes for each chunk.
#pragma once

#include "loop/static.h"
#include "state/team.h"

// False if the loop has too few or too many chunks for this method.
bool stealing_begin(struct member *member);
// For a thread whose own range is used up.
struct span stealing_next(struct member *member);
