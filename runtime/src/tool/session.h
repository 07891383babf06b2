// Deciding whether the process is observed, and the life of its OMPT tool.
#pragma once

#include "tool/hook.h"

// Once, on a thread that the runtime knows, before any construct. `finalize` becomes
// ompt_finalize_tool: it is to end what threads it can, and then call tool_finalize.
// Returns whether the process is to be observed.
bool tool_initialize(void (*finalize)(void));
// Switches the hooks on. The runtime has no other thread.
void tool_observe(void);
// Starts a tool, and the hooks, on a thread that may have run constructs and earlier tools. It is
// in no construct, and the runtime has no other thread. Returns whether the tool has accepted.
bool tool_initialize_late(__typeof__(ompt_start_tool) *start);
bool tool_is_active(void);

// Ends the calling thread as far as the tool knows, if it is in no construct, and then the tool.
// Later calls do nothing. The process stays observed.
HOOK void tool_finalize(void);
HOOK void tool_process_exit(void);
HOOK void tool_after_fork(void);

// Returns an omp_control_tool_result_t.
int tool_control(int command, int modifier, void *argument);
