// Parallel regions. The primary calls fork_prepare and fork_start, runs its own part of the
// region, and calls fork_join.
#pragma once

#include "state/team.h"

// Chooses the team and its size from the ICVs and thread->clauses, which it clears.
struct team *fork_prepare(struct thread *thread, const char *location);
// `region` is copied. A team of one needs none.
void fork_start(struct team *team, const struct region *region);
void fork_join(struct thread *thread);

static inline void fork_run(struct thread *thread, struct team *team, const struct region *region) {
  fork_start(team, region);
  region->run(thread, region->words);
  fork_join(thread);
}

// A team of `size` threads that no ICV limits, to run the teams of a league. Clears
// thread->clauses.
struct team *fork_prepare_hidden(struct thread *thread, int size);

// The size of a team in a region on the host device that has no num_threads clause.
int fork_affordable_size(const struct thread *thread);

// Ends what team_begin_initial began, once its tasks are complete.
void fork_end_initial(struct thread *thread);
