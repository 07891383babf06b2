// mutexinoutset: siblings that may run in any order, but not at the same time.
//
// A ready task takes all of its exclusions or none, under a lock in the parent, so there is no
// order to get wrong. If one is held, it waits in that one's list and occupies no thread.
#pragma once

#include "task/queue.h"

struct exclusion;

// Adds to a new task the exclusion in `slot`, which is created if it is NULL.
void exclusion_require(struct task *task, struct exclusion **slot);
// Gives up the reference of a slot.
void exclusion_drop(struct exclusion *exclusion);

// If false, the task is made ready again when it may have better luck.
bool exclusion_acquire(struct task *task);
void exclusion_release(struct releaser *releaser, struct task *task);
