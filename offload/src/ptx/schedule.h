// Finds how gcc divides a loop among teams or threads, and lets the caller divide it instead.
#pragma once

#include "ptx/body.h"

enum schedule_kind { AMONG_TEAMS, AMONG_THREADS };

struct schedule {
  // A mark with the trip count. Before it the caller must set `first` and `count`, in the trip
  // count's type. An empty share starts at the trip count.
  struct ptx_instruction *choice;
  struct ptx_register *first, *count;
  struct ptx_instruction *iterations; // a mark that only a share with iterations passes
  struct ptx_register *end;           // of the share, in gcc's code
};

// False unless there is just one such division, and it is in no loop. The body is then still right
// if there is one team, or one thread.
bool schedule_take_over(struct ptx_body *body, enum schedule_kind kind, struct schedule *schedule);
