// The ordered construct.
#pragma once

#include "loop/static.h"
#include "state/team.h"

void ordered_enter(struct member *member);
void ordered_exit(struct member *member);

// `number` is the chunk's place in the loop, of which only the remainder by the team's size counts.
void ordered_begin_chunk(struct member *member, struct span span, uint64_t number);
// Passes the turn on, if the chunk's ordered regions have not.
void ordered_finish_chunk(struct member *member);
