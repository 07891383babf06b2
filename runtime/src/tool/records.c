#include "tool/records.h"

struct tool_switch tool_switch;
struct tool_thread *_Atomic tool_threads;
FAST_THREAD_LOCAL struct tool_thread *tool_self;
tool_callback_slot tool_callbacks[CALLBACK_COUNT];

static void count_change(void) { SHOW(tool_self->changes, PEEK(tool_self->changes) + 1); }

void task_record_clear(struct tool_task *task) {
  task->own = (struct tool_task_private){.frame = NO_FRAMES};
  SHOW(task->flags, 0);
  SHOW(task->parent, NULL);
  SHOW(task->group, NULL);
  site_set(&task->call, NULL, NULL);
}

void task_set_program_frame(struct tool_task *task) {
  task->own.frame.exit_frame = current_task()->own.frame.enter_frame;
}

void task_push(struct tool_task *task) {
  SHOW(task->below, current_task());
  task_resume(task);
  SHOW(tool_self->current, task);
}

void task_pop(void) {
  SHOW(tool_self->current, PEEK(current_task()->below));
  count_change();
}

void task_set_state(struct tool_task *task, ompt_state_t state, const void *wait_id) {
  SHOW(task->wait_id, (uintptr_t)wait_id);
  SHOW(task->state, state);
  count_change();
}

void task_resume(struct tool_task *task) {
  bool in_parallel = PEEK(PEEK(task->region)->flags) & ompt_parallel_team;
  task_set_state(task, in_parallel ? ompt_state_work_parallel : ompt_state_work_serial, NULL);
}

struct tool_task *tool_enter(const struct tool_call *call) {
  struct tool_task *task = current_task();
  if (task->own.frame.enter_frame.ptr)
    return NULL;
  task->own.frame.enter_frame.ptr = call->frame;
  task->own.barrier_kind = call->barrier ? call->barrier : ompt_sync_region_barrier_implementation;
  task->own.program_runs_region = call->program_runs_region;
  // A body that ends in a tail call has left no return address. This one is at least within it.
  bool is_tail_call = call->return_address == call_with_words_resumes;
  site_set(&task->call, is_tail_call ? task->own.body + 1 : call->return_address, call->location);
  task->own.construct_body = call->body;
  if (call->state)
    task_set_state(task, call->state, NULL);
  return task;
}

// Where compiled code calls a body itself, one entry point begins the task and another ends it.
// The task below counts as being in the runtime from the first to the second.
void tool_leave(struct tool_task *entered) {
  struct tool_task *task = current_task();
  if (PEEK(task->below) == entered)
    return;
  if (state_is_wait(PEEK(task->state)))
    task_resume(task);
  site_set(&task->call, NULL, NULL);
  task->own.frame.enter_frame.ptr = NULL;
}

// The later parts of an undeferred untied task are called from the entry point that ends it.
void tool_call_body(void (*body)(void), void *first, void *second, size_t count,
                    void *const *rest) {
  struct tool_task_private *own = &current_task()->own;
  void *entered = own->frame.enter_frame.ptr;
  own->frame.enter_frame.ptr = NULL;
  own->body = (const char *)body;
  call_with_words(body, first, second, count, rest, &own->frame.exit_frame.ptr);
  own->frame.exit_frame.ptr = NULL;
  own->frame.enter_frame.ptr = entered;
}
