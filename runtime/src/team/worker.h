// The worker threads of hot teams: starting them, sending them into a region, and ending them.
#pragma once

#include "state/team.h"

// Gives the team up to `size` threads. Returns how many it can have; warns once if that is fewer.
int worker_hire(struct team *team, int size);

// Sends the member's children in the tree into the region.
void worker_release_children(const struct member *member, const struct region *region);

// Binds the thread, and starts its implicit task.
void worker_enter_region(struct member *member);

// How many of the team's workers are spinning between regions.
int worker_count_awake(const struct team *team);

// Ends the workers of all the idle teams that `leader` leads, and theirs.
void worker_dismiss_all(struct thread *leader);
