// Guided loops.
#pragma once

#include "loop/static.h"
#include "state/team.h"

void guided_begin(struct member *member, bool monotonic);
struct span guided_next_in_order(struct loop *loop);
// Ends the loop if it returns false.
bool guided_next_dealt(struct member *member, struct span *span);
