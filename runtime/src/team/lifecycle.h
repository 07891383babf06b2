// How the program's own threads come to the runtime and leave it, and fork, exit and pause.
#pragma once

#include "state/thread.h"

#include <omp-tools.h>

struct thread *lifecycle_adopt_thread(void);

// The calling thread. Its first call makes it an initial thread and reads the settings.
static inline struct thread *thread_current(void) {
  struct thread *thread = thread_self;
  return LIKELY(thread) ? thread : lifecycle_adopt_thread();
}

// Makes the settings valid. The caller gets a record only if this is the process's first call.
void lifecycle_start(void);

// Ends the workers of this thread's teams, and all the idle threads that no team keeps. A soft
// pause spares its outermost team if the runtime manages threadprivate data. False inside a region.
bool lifecycle_pause(struct thread *thread, bool hard);

// For a process that has no tool. It needs a hard pause, and no other thread that has used OpenMP.
// Returns NULL, or why it cannot be done.
const char *lifecycle_start_tool_late(__typeof__(ompt_start_tool) *start);
// Ends what threads a soft pause would, and then the OMPT tool.
void lifecycle_stop_tool(void);
