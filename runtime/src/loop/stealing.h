// Nonmonotonic dynamic loops, with no line that the whole team writes for each chunk.
#pragma once

#include "loop/static.h"
#include "state/team.h"

void stealing_begin(struct member *member);
// For a thread whose own range is used up.
struct span stealing_next(struct member *member);
