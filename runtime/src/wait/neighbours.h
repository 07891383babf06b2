// Finds out whether a teammate shares the calling thread's CPU, and tries to get away from it.
#pragma once

#include "os/thread_local.h"

#include <stdbool.h>
#include <stdint.h>

// In the latest team of several that the thread was in.
struct seat {
  const void *team;
  int number;
  int team_size;
};
DECLARE_HOT_THREAD_LOCAL(struct seat, neighbours_own_seat);
#define neighbours_own_seat HOT_THREAD_LOCAL(neighbours_own_seat)

// Before a yield, or a wake-up of a thread that may take this CPU.
void neighbours_leave_cpu(void);
// After a yield or a sleep.
void neighbours_return_to_cpu(void);

// As of the last return.
bool neighbours_include_teammate(void);
// If the team were spread evenly.
int neighbours_team_density(void);

enum parting { PARTING_NOT_TRIED, PARTING_BY_SLEEP, PARTING_DONE };
// For a thread that is about to give up its CPU.
enum parting neighbours_try_to_part(int64_t now);
