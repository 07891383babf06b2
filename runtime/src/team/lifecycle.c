#include "team/lifecycle.h"

#include "base/message.h"
#include "memory/address_map.h"
#include "memory/threadprivate.h"
#include "os/keep_running.h"
#include "os/loaded_objects.h"
#include "os/process_hooks.h"
#include "os/signals.h"
#include "settings/settings.h"
#include "state/affinity_display.h"
#include "state/program_lock.h"
#include "task/free_agents.h"
#include "task/helpers.h"
#include "task/tally.h"
#include "task/target.h"
#include "team/late_thread.h"
#include "team/pool.h"
#include "team/reaper.h"
#include "tool/session.h"
#include "tool/threads.h"
#include "tool/watcher.h"
#include "wait/census.h"
#include "wait/mutex.h"

#include <unistd.h>

static struct {
  // Differs from getpid in a child made without fork handlers, which has none of our threads.
  pid_t id;
  // The program's own threads that have a record, except the late ones of team/late_thread.h.
  _Atomic int adopted_threads;
  atomic_bool has_adopted;
  atomic_bool main_thread_has_ended;
  // Held while a tool starts late. A new thread passes through it once it is counted, so either the
  // starter sees that thread, or that thread sees the tool.
  struct mutex late_tool_lock;
} process;

static bool is_outside_constructs(const struct thread *thread) {
  return !thread->member->team->interrupted_task && (thread->task->flags & TASK_IMPLICIT);
}

static bool has_adopted_threads(void) {
  return atomic_load_explicit(&process.adopted_threads, memory_order_seq_cst) > 0;
}

static void end_hidden_threads(void) {
  helpers_stop(pool_lend_all);
  free_agents_stop(pool_lend_all);
}

// The watcher runs for as long as there is a thread to watch.
static void end_watcher_if_alone(void) {
  watcher_stop();
  if (has_adopted_threads())
    watcher_start();
}

// Our threads must not keep a process alive whose own threads have all ended.
static bool reap(void) {
  if (has_adopted_threads())
    return pool_end_long_idle();
  end_hidden_threads();
  OBSERVE(end_watcher_if_alone());
  return pool_end_long_idle() || thread_any_started();
}

static void end_idle_threads(void) {
  reaper_stop();
  end_hidden_threads();
  if (pool_end_idle())
    reaper_request();
}

// A record with anything unfinished is left as it is, for the sake of those who still refer to it.
static void release_record(struct thread *thread) {
  pool_lend_all(thread);
  if (is_outside_constructs(thread) && !thread->task->group &&
      tally_outstanding(&thread->task->tally) == 0) {
    team_end(thread);
    thread_release(thread);
  }
}

// One of the program's threads is ending, and may leave idle threads of ours behind. The reaper
// ends them later, but the program's last thread does so at once, so that the process can end.
static void let_go_of_threads(void) {
  if (thread_exit_has_begun() || (!thread_any_started() && !watcher_is_wanted()))
    return;
  bool is_last = atomic_load_explicit(&process.main_thread_has_ended, memory_order_seq_cst) &&
                 !has_adopted_threads();
  if (is_last || !reaper_request()) {
    end_idle_threads();
    OBSERVE(end_watcher_if_alone());
  }
}

static void on_thread_end(void *record) {
  struct thread *thread = record;
  // A late thread sets its key after libc has cleared the keys. The next thread on the same stack
  // then inherits that value, which is not its own record.
  if (thread != thread_self || getpid() != process.id)
    return;
  KEEP_RUNNING;
  target_drain(thread);
  threadprivate_release(thread);
  message_forget_last_error();
  OBSERVE(tool_thread_end());
  if (gettid() == process.id)
    atomic_store_explicit(&process.main_thread_has_ended, true, memory_order_seq_cst);
  bool has_led_teams = thread->spare_teams;
  sigset_t signals;
  signals_block(&signals);
  thread_end_self();
  if (!late_thread_unmark(thread)) {
    atomic_fetch_sub_explicit(&process.adopted_threads, 1, memory_order_seq_cst);
    census_remove_program_thread();
  }
  release_record(thread);
  signals_restore(&signals);
  census_offer_cpu();
  if (has_led_teams || !has_adopted_threads())
    let_go_of_threads();
}

// In this order, since a map's user calls malloc, which may be the program's and call the runtime.
static void before_fork(void) {
  address_maps_before_fork();
  loaded_objects_before_fork();
}

static void on_fork_in_parent(void) {
  loaded_objects_after_fork_in_parent();
  address_maps_after_fork_in_parent();
}

// Only the forking thread goes on in the child. What the others were doing to the records is
// unknown, so those are abandoned, as are the tasks that they would have completed.
static void on_fork_in_child(void) {
  struct thread *thread = thread_self;
  process.id = getpid();
  atomic_store_explicit(&process.adopted_threads, thread != NULL, memory_order_relaxed);
  atomic_store_explicit(&process.main_thread_has_ended, false, memory_order_relaxed);
  process.late_tool_lock = (struct mutex){0};
  loaded_objects_after_fork_in_child();
  address_maps_after_fork_in_child();
  thread_forget_others();
  late_threads_forget();
  pool_forget();
  reaper_forget();
  helpers_forget();
  free_agents_forget();
  threadprivate_after_fork();
  affinity_after_fork();
  program_atomic_lock.mutex = (struct mutex){0};
  OBSERVE(tool_after_fork());
  if (!thread)
    return;
  thread->spare_teams = NULL;
  atomic_store_explicit(&thread->held_tasks, 0, memory_order_relaxed);
  atomic_store_explicit(&thread->member->team->agents, 0, memory_order_relaxed);
  if (is_outside_constructs(thread) && !thread->task->group &&
      tally_outstanding(&thread->task->tally) != 0) {
    struct icvs icvs = thread->task->icvs;
    thread_set_self(NULL);
    thread->member = NULL;
    thread->task = NULL;
    team_begin_initial(thread, &icvs);
    thread_set_self(thread);
  }
}

// From here on none of our threads runs its thread-local destructors. Three hooks call this, since
// none comes first in every process.
static void on_exit_begin(void) {
  if (getpid() != process.id)
    return;
  thread_note_exit();
  reaper_stop();
}

static void on_main_thread_exit(UNUSED void *argument) { on_exit_begin(); }

static void install_hooks(void) {
  static const struct reaper_job job = {reap, on_exit_begin};
  reaper_set_job(&job);
  process.id = getpid();
  process_hooks_install(
      &(struct process_hooks){before_fork, on_fork_in_parent, on_fork_in_child, on_thread_end});
}

// Another library's constructor may use the runtime before ours has run.
static void install_hooks_once(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_hooks);
}

__attribute__((constructor)) static void on_load(void) {
  KEEP_ERRNO;
  install_hooks_once();
  process_hooks_watch_main_exit(on_main_thread_exit);
}

// Our threads stay, and so the runtime stays usable for later destructors. A tool is told of their
// ends all the same.
__attribute__((destructor)) static void on_process_exit(void) {
  if (getpid() != process.id)
    return;
  on_exit_begin();
  struct thread *thread = thread_self;
  if (thread && thread->is_initial && is_outside_constructs(thread)) {
    target_drain(thread);
    OBSERVE(lifecycle_pause(thread, true));
  }
  OBSERVE(tool_process_exit());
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

// Only threads that begin under a tool have the records that the hooks use. A thread that has just
// been joined in Python is still ending, so this waits a while.
static bool become_only_thread(struct thread *thread) {
  enum { TRIES = 500 };
  for (int tries = 0; tries < TRIES && lifecycle_pause(thread, true); tries++) {
    if (atomic_load_explicit(&process.adopted_threads, memory_order_seq_cst) == 1 &&
        !thread_any_started())
      return true;
    usleep(1000);
  }
  return false;
}

const char *lifecycle_start_tool_late(__typeof__(ompt_start_tool) *start) {
  struct thread *thread = thread_current();
  const char *failure = NULL;
  mutex_lock(&process.late_tool_lock);
  if (tool_is_active())
    failure = "the process has an OMPT tool already";
  else if (!is_outside_constructs(thread))
    failure = "the thread is inside an OpenMP construct";
  else if (!become_only_thread(thread))
    failure = "another thread that has used OpenMP is still alive";
  else if (!tool_initialize_late(start))
    failure = "the tool has declined to start";
  mutex_unlock(&process.late_tool_lock);
  return failure;
}

// Calls no malloc, from which the program may have called us.
static struct thread *make_initial_thread(void) {
  install_hooks_once();
  settings_load();
  late_threads_release_ended(release_record);
  struct thread *thread = thread_acquire();
  thread->is_initial = true;
  thread->is_first = !atomic_exchange_explicit(&process.has_adopted, true, memory_order_release);
  team_begin_initial(thread, &settings.initial_icvs);
  if (thread_self_is_ending()) {
    late_thread_mark(thread);
  } else {
    atomic_fetch_add_explicit(&process.adopted_threads, 1, memory_order_seq_cst);
    census_add_program_thread();
  }
  return thread;
}

struct thread *lifecycle_adopt_thread(void) {
  static pthread_once_t tool_once = PTHREAD_ONCE_INIT;
  KEEP_ERRNO;
  KEEP_RUNNING;
  // A signal handler that called the runtime now would wait for the locks that this call holds.
  sigset_t signals;
  signals_block(&signals);
  bool handler_came_first = thread_self;
  if (!handler_came_first)
    thread_set_self(make_initial_thread());
  signals_restore(&signals);
  if (handler_came_first)
    return thread_self;
  process_hooks_watch_thread(thread_self);
  pthread_once(&tool_once, start_tool);
  mutex_lock(&process.late_tool_lock); // only to wait for a tool that is starting
  mutex_unlock(&process.late_tool_lock);
  OBSERVE(tool_thread_begin(ompt_thread_initial));
  if (OBSERVED && !thread_self_is_ending())
    watcher_start();
  return thread_self;
}

void lifecycle_start(void) {
  if (!atomic_load_explicit(&process.has_adopted, memory_order_acquire))
    thread_current();
}

bool lifecycle_pause(struct thread *thread, bool hard) {
  if (!is_outside_constructs(thread))
    return false;
  KEEP_ERRNO;
  KEEP_RUNNING;
  target_drain(thread);
  // A soft pause must keep threadprivate data, and so the workers that have it.
  if (hard || !threadprivate_in_use())
    pool_lend_all(thread);
  end_idle_threads();
  return true;
}
