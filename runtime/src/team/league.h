// The teams construct on the host, and target regions that run there.
#pragma once

#include "state/team.h"

// Runs `region` once for each team of the league that thread->clauses asks for.
void league_run(struct thread *thread, const struct region *region);

// For gcc's target regions, which loop over their teams themselves. Moves the current target
// region on to its first or next team. Returns false after the last.
bool league_step(struct thread *thread, int size, int thread_limit, bool first);

// Runs `body` as the initial thread of `device`, or of the host if that is -1. Its ICVs are the
// initial ones even then, as in libgomp.
void league_run_target(struct thread *thread, int device, int thread_limit, void (*body)(void *),
                       void *argument);
