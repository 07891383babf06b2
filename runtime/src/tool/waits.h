// Hooks for barriers, waits for tasks, reductions, and the other constructs that synchronise.
#pragma once

#include "state/task.h"
#include "tool/hook.h"

// The kind is that of the entry point's tool_call.
HOOK void tool_barrier_begin(void);
HOOK void tool_barrier_end(bool is_cancelled);

HOOK void tool_taskwait_begin(void);
HOOK void tool_taskwait_end(void);
// The wait of an undeferred task, or of `taskwait depend`, for its predecessors.
HOOK void tool_dependence_wait_begin(void);
HOOK void tool_dependence_wait_end(void);

HOOK void tool_taskgroup_begin(void);
HOOK void tool_taskgroup_wait_begin(const struct taskgroup *group);
HOOK void tool_taskgroup_wait_end(const struct taskgroup *group);
HOOK void tool_taskgroup_end(void);

// Around one step of combining. `source` is the lock that protects it, or the member whose values
// it reads.
HOOK void tool_reduction_begin(const void *source);
HOOK void tool_reduction_end(const void *source);

// A wait for which OMPT has a state but no event.
HOOK void tool_wait_begin(ompt_state_t state, const void *wait_id);
HOOK void tool_wait_end(void);

// `flags` are ompt_cancel_flag_t.
HOOK void tool_cancel(int flags);
HOOK void tool_flush(void);
HOOK void tool_error_directive(bool is_fatal, const char *message, size_t length);
