// Hooks for the beginning and the end of a thread.
#pragma once

#include "tool/hook.h"

// Initial threads and hidden helpers, which are ompt_thread_other, also get an initial task.
HOOK void tool_thread_begin(ompt_thread_t type);
HOOK void tool_thread_end(void);

// In the child of a fork.
void tool_forget_other_threads(void);
