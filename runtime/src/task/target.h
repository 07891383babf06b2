// Deferred target tasks. tomte_link.h describes their two moments from libomptarget's side.
#pragma once

#include "state/team.h"

enum { NO_DEVICE = -1 };

// Makes a new task a target task for `device`, which is -1 for the default one. With hidden
// helpers off it stays an ordinary task.
void target_mark(struct task *task, int64_t device);

// Whether the task's body is known only to hand work to libomptarget. The body is opaque: with a
// false `if` clause clang makes the same calls for a body that runs the region on the host.
bool target_is_trusted(const struct task *task);
// For when code is unloaded, and other code may get its addresses.
void target_forget_trust(void);

void target_hold(struct task *task);
void target_submitted(struct task *task, ticket work);
void target_completed(struct task *task);

// Waits for the children of an initial task for as long as any target or pool task is under way.
void target_drain(struct thread *thread);
