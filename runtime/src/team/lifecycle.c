#include "team/lifecycle.h"

#include "base/heap.h"
#include "base/message.h"
#include "memory/threadprivate.h"
#include "settings/settings.h"
#include "task/free_agents.h"
#include "task/helpers.h"
#include "task/tally.h"
#include "task/target.h"
#include "team/worker.h"
#include "tool/session.h"
#include "tool/threads.h"
#include "wait/census.h"

static pthread_key_t exit_key;

static bool is_outside_constructs(const struct thread *thread) {
  return !thread->member->team->interrupted_task && (thread->task->flags & TASK_IMPLICIT);
}

// A record with anything unfinished is left as it is, for the sake of those who still refer to it.
static void on_thread_exit(void *record) {
  struct thread *thread = record;
  target_drain(thread);
  threadprivate_release(thread);
  worker_dismiss_all(thread);
  message_forget_last_error();
  OBSERVE(tool_thread_end());
  thread_self = NULL;
  if (is_outside_constructs(thread) && !thread->task->group &&
      tally_outstanding(&thread->task->tally) == 0) {
    team_end(thread);
    thread_release(thread);
  }
  census_remove_program_thread();
  census_offer_cpu();
}

// Only the forking thread goes on in the child. What the others were doing to the records is
// unknown, so those are abandoned, as are the tasks that they would have completed.
static void on_fork_in_child(void) {
  thread_forget_others();
  helpers_forget();
  free_agents_forget();
  threadprivate_after_fork();
  OBSERVE(tool_after_fork());
  struct thread *thread = thread_self;
  if (!thread)
    return;
  heap_abandon(thread->spare_teams);
  thread->spare_teams = NULL;
  atomic_store_explicit(&thread->held_tasks, 0, memory_order_relaxed);
  atomic_store_explicit(&thread->member->team->agents, 0, memory_order_relaxed);
  if (is_outside_constructs(thread) && !thread->task->group &&
      tally_outstanding(&thread->task->tally) != 0) {
    struct icvs icvs = thread->task->icvs;
    heap_abandon(thread->member);
    thread->member = NULL;
    thread->task = NULL;
    team_begin_initial(thread, &icvs);
  }
}

static void start_process(void) {
  settings_load();
  pthread_key_create(&exit_key, on_thread_exit);
  pthread_atfork(NULL, NULL, on_fork_in_child);
}

void lifecycle_stop_tool(void) {
  if (thread_self && thread_self->is_initial)
    lifecycle_pause(thread_self, false);
  tool_finalize();
}

// A tool may use the runtime as it starts, so its thread is adopted first. Any threads that this
// starts are ended again, since the tool would not have heard of them.
static void start_tool(void) {
  if (!tool_initialize(lifecycle_stop_tool))
    return;
  lifecycle_pause(thread_self, true);
  tool_observe();
}

struct thread *lifecycle_adopt_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT, tool_once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_process);
  struct thread *thread = thread_self = thread_acquire();
  thread->is_initial = true;
  census_add_program_thread();
  team_begin_initial(thread, &settings.initial_icvs);
  pthread_setspecific(exit_key, thread);
  pthread_once(&tool_once, start_tool);
  OBSERVE(tool_thread_begin(ompt_thread_initial));
  return thread;
}

bool lifecycle_pause(struct thread *thread, bool hard) {
  if (!is_outside_constructs(thread))
    return false;
  target_drain(thread);
  if (hard || !threadprivate_in_use())
    worker_dismiss_all(thread);
  helpers_stop(worker_dismiss_all);
  free_agents_stop(worker_dismiss_all);
  return true;
}

// Leaves no thread of ours behind for leak checkers to find. The runtime stays usable: a later
// destructor that needs threads starts new ones.
__attribute__((destructor)) static void on_process_exit(void) {
  if (thread_self && thread_self->is_initial)
    lifecycle_pause(thread_self, true);
  OBSERVE(tool_process_exit());
}
