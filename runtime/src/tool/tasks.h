// Hooks for explicit tasks. They are for tasks that are TASK_OBSERVED, whose record is followed by
// the tool's. A task is reported from tool_task_create on; the pattern of a taskloop never is.
#pragma once

#include "state/dependence.h"
#include "state/task.h"
#include "tool/hook.h"
#include "wait/mutex.h"

// The room that the tool's record needs. Its last word is left for the pointer before the data.
enum { TOOL_TASK_BYTES = 4 * CACHE_LINE };

#define TASK_IS_OBSERVED(task) UNLIKELY((task)->flags &TASK_OBSERVED)
#define OBSERVE_TASK(task, hook) (TASK_IS_OBSERVED(task) ? (void)(hook) : (void)0)

HOOK void tool_task_allocate(struct task *task, size_t data_bytes);
// Adds ompt_task_flag_t that the runtime has no use for itself.
HOOK void tool_task_declare(struct task *task, int flags);
HOOK int tool_task_declared(struct task *task);
// One of a taskloop's tasks, for iterations that are numbered from 0.
HOOK void tool_task_set_chunk(struct task *task, uint64_t start, uint64_t iterations);

// Does nothing if the task has been reported already.
HOOK void tool_task_create(struct task *task, struct dependence_list dependences, bool undeferred);
HOOK void tool_task_predecessors(struct task *task, struct task *const *predecessors, size_t count);

// `cancellation` is the ompt_cancel_flag_t of a construct whose cancellation discards it, or 0.
HOOK void tool_task_start(struct task *task, int cancellation);
// For a task whose body compiled code calls.
HOOK void tool_task_start_in_program(struct task *task);
HOOK void tool_task_end(struct task *task, bool is_cancelled);
// Before its successors are released. Any thread may call it.
HOOK void tool_task_complete(struct task *task);

// The current task is at a taskyield, and the next to start takes its place.
HOOK void tool_task_yield(void);
// An untied task leaves this thread between two parts, and is started again later.
HOOK void tool_task_suspend(struct task *task);

// A hold is an event of a detach clause, or the work of a device.
HOOK void tool_task_hold(struct task *task);
HOOK void tool_task_await_event(struct task *task);
HOOK void tool_task_release_hold(struct task *task, bool is_event);

// The tasks whose events are not fulfilled.
extern struct tool_event_list {
  struct mutex lock;
  struct tool_task *first;
} tool_unfulfilled;
// In the child of a fork.
void tool_forget_events(void);
