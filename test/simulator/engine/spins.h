// Skips most of a spin in which nothing changes, so that waiting costs little real time.
#pragma once

#include "thread.h"

// The running thread has paused. It may doze here.
void spins_note_pause(void);
// Another core writes a line that this one holds.
void spins_note_invalidation(int core);

static inline void spins_note_clock_read(void) { running->pauses_since_clock = 0; }
// The thread does something other than repeat itself, or sees something new.
static inline void spins_note_change(struct thread *thread) { thread->idle_since = 0; }
