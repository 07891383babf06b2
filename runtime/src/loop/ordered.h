// The ordered construct.
#pragma once

#include "loop/static.h"
#include "state/team.h"

void ordered_enter(struct member *member);
void ordered_exit(struct member *member);

void ordered_begin_chunk(struct loop *loop, struct span span);
// Passes the turn on, if the chunk's ordered regions have not.
void ordered_finish_chunk(struct member *member);

// Spreads the threads that wait for iterations over one event for each member.
static inline struct event *iteration_event(const struct member *member, uint64_t iteration) {
  uint64_t hash = iteration * 0x9e3779b97f4a7c15U >> 32;
  return &team_member(member->team, (int)(hash * member_team_size(member) >> 32))->iteration_done;
}
