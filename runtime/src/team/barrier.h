#pragma once

#include "state/team.h"

// Waits for the team and its tasks. Returns true, perhaps early, if the region is cancelled.
bool barrier_wait(struct thread *thread);

// The barrier at the end of a region. A worker only announces that it and its tasks are done; the
// primary also waits for that of all the others.
void barrier_join(struct thread *thread);

// After the join of a cancelled region, whose last barrier not everyone reached.
void barrier_reset(struct team *team);
