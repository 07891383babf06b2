// Free-agent threads: members of no team, which help a team with its `threadset(omp_pool)` tasks.
#pragma once

#include "state/team.h"

// omp_unassigned_thread, which is the number of an agent's member.
enum { UNASSIGNED_THREAD = -2 };

static inline bool member_is_free_agent(const struct member *member) {
  return member->number == UNASSIGNED_THREAD;
}

// How many agents the process may have. Each has an index below that.
int free_agents_limit(void);
int free_agents_index(const struct member *agent);

// How many may help the team of the current task: as many as its nest of teams falls short of the
// default team size, and at least those that OMP_THREADS_RESERVE sets aside.
int free_agents_allowance(const struct thread *thread);
// The part of a thread limit that is left to teams.
int free_agents_structured_limit(int thread_limit);

// A pool task of the team has been queued. Any thread may call this, however late.
void free_agents_offer(struct team *team);
// The member of the agent with that index, if that is helping `team`.
struct member *free_agents_helping(const struct team *team, int index);

// Ends the idle agents, and calls `after_end` for each. They start again when needed.
void free_agents_stop(void (*after_end)(struct thread *agent));
// In the child of a fork.
void free_agents_forget(void);
