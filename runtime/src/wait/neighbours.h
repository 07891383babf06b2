// Finds out who else runs on the calling thread's CPU, and gets away from teammates there.
#pragma once

#include "os/cpus.h"
#include "os/thread_local.h"
#include "wait/policy.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

// In the latest team of several that the thread was in.
struct seat {
  const void *team;
  int number;
  int team_size;
  bool is_crowded; // it has more threads than the process has CPUs
};
DECLARE_HOT_THREAD_LOCAL(struct seat, neighbours_own_seat);
#define neighbours_own_seat HOT_THREAD_LOCAL(neighbours_own_seat)

void neighbours_note_new_wait(int64_t now);
// The thread waits on this CPU.
void neighbours_note_wait(int64_t now);
// Fills in the facts about its team, and about the CPU where it has just waited or returned.
void neighbours_survey(struct situation *situation, int64_t now);
// Of the CPU that it is on; see policy_ban_after_yield.
int neighbours_yield_ban(void);
// Before a wake-up of a thread that may take this CPU.
void neighbours_note_presence(void);

// Each returns whether another thread of the process had the CPU meanwhile.
bool neighbours_yield(void);
bool neighbours_note_return(void); // from a sleep

void neighbours_note_parting(int64_t now, enum parting how);
// To a CPU without teammates, and unless `among_teams`, without other teams. False if there is
// none, or the thread may not set its affinity.
bool neighbours_move_away(bool among_teams);
// Sets the affinity of another thread, which may be moving.
void neighbours_give_mask(pthread_t thread, const struct cpu_mask *mask);
// In the child of a fork.
void neighbours_forget_moves(void);
