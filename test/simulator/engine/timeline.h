// The threads that have something to do at a known time, and the switch between their fibres.
#pragma once

#include "thread.h"

// Adds the thread, or moves it to an earlier time.
void timeline_add(struct thread *thread, picoseconds due);
void timeline_remove(struct thread *thread);
// NEVER if it is empty.
picoseconds timeline_first_due(void);
// Moves the thread's clock on to the time at which it was due. NULL if the timeline is empty.
struct thread *timeline_take_first(void);

// Makes the first switch to the thread call `entry`, which must not return.
void fibre_prepare(struct thread *thread, void (*entry)(void));
void fibre_switch(struct thread *to);
// The frame pointer of a thread that is not running.
void *const *fibre_frame(const struct thread *thread);
