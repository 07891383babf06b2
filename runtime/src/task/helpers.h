// The hidden helper threads, which run deferred target tasks and libomptarget's jobs.
#pragma once

#include "state/team.h"
#include "tomte_link.h"

// Both return false if there is no helper and none can be started.
bool helpers_submit(struct task *task);
bool helpers_post(struct helper_job *job);

// The caller's task has a body that only submits. Others with that body may be waiting for a CPU.
void helpers_note_submitting_body(void);

// Runs `block`, which sleeps outside the runtime, with the caller's CPU counted as free.
void helpers_block(void (*block)(void *), void *argument);

// Work is queued, and nobody is searching or can be recruited for it.
bool helpers_are_short(void);

// No task is queued for a helper, and no helper is working.
bool helpers_are_idle(void);
// Whether a region runs on the host while more threads are awake than there are CPUs.
bool helpers_lack_cpus(void);

// The most threads that a default team should have in a region on the host device, given that
// `reusable` of the threads now awake would be part of it.
int helpers_affordable_team(int reusable);

// Ends the idle helpers, and calls `after_end` for each. They start again when needed.
void helpers_stop(void (*after_end)(struct thread *helper));
// In the child of a fork.
void helpers_forget(void);
