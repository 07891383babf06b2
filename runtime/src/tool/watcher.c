// Threads only count their changes of state. The watcher has the clock: a thread has stalled when
// it is waiting, and its count has stood still for the whole timeout.
#include "tool/watcher.h"

#include "base/message.h"
#include "os/clock.h"
#include "os/signals.h"
#include "settings/settings.h"
#include "tool/own_report.h"
#include "tool/records.h"
#include "wait/mutex.h"

#include <string.h>

enum request { REQUEST_REPORT = 1, REQUEST_STOP = 2 };
enum { LOOKS_PER_TIMEOUT = 8 };
#define REPORTED INT64_MAX

static _Atomic uint32_t requests;
static struct mutex lock; // for the two below
static pthread_t handle;
static bool is_running;

static void request(enum request kind) {
  atomic_fetch_or_explicit(&requests, kind, memory_order_relaxed);
  futex_wake(&requests, 1);
}

static void on_signal(UNUSED int number) {
  KEEP_ERRNO;
  request(REQUEST_REPORT);
}

static bool has_stalled(struct tool_thread *thread, int64_t now) {
  const struct tool_task *task = PEEK(thread->current);
  uint64_t changes = PEEK(thread->changes);
  if (!task || !state_is_wait(PEEK(task->state)) || changes != thread->changes_seen) {
    thread->changes_seen = changes;
    thread->unchanged_since = now;
  }
  return now - thread->unchanged_since >= settings.tool.stall_nanoseconds;
}

// One report covers all the waits that it shows, so a hang is reported once.
static void look_for_stall(void) {
  int64_t now = clock_nanoseconds();
  const struct tool_thread *stalled = NULL;
  for (struct tool_thread *thread = PEEK(tool_threads); thread; thread = thread->next)
    if (has_stalled(thread, now))
      stalled = thread;
  if (!stalled)
    return;
  char cause[80];
  (void)snprintf(cause, sizeof cause, "thread %d has waited for over %g s", PEEK(stalled->gtid),
                 (double)settings.tool.stall_nanoseconds / SECOND);
  own_report_write(cause);
  for (struct tool_thread *thread = PEEK(tool_threads); thread; thread = thread->next)
    thread->unchanged_since = REPORTED;
}

static void *watch(UNUSED void *argument) {
  pthread_setname_np(pthread_self(), "tomte-watcher");
  int64_t interval = settings.tool.stall_nanoseconds / LOOKS_PER_TIMEOUT;
  for (;;) {
    futex_wait(&requests, 0, interval ? clock_nanoseconds() + interval : NO_DEADLINE);
    uint32_t pending = atomic_exchange_explicit(&requests, 0, memory_order_relaxed);
    if (pending & REQUEST_REPORT)
      own_report_write("asked for by a signal");
    if (pending & REQUEST_STOP)
      return NULL;
    if (interval)
      look_for_stall();
  }
}

bool watcher_is_wanted(void) {
  return settings.tool.stall_nanoseconds || settings.tool.stall_signal;
}

void watcher_start(void) {
  if (!watcher_is_wanted())
    return;
  mutex_lock(&lock);
  int error = is_running ? 0 : signals_start_blocked_thread(&handle, watch, NULL);
  is_running = !error;
  mutex_unlock(&lock);
  if (error)
    message_warn(NULL, "there will be no stall report: cannot create a thread (%s)",
                 strerrordesc_np(error));
}

void watcher_install(void) {
  if (settings.tool.stall_signal)
    sigaction(settings.tool.stall_signal,
              &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

void watcher_stop(void) {
  mutex_lock(&lock);
  if (is_running) {
    request(REQUEST_STOP);
    pthread_join(handle, NULL);
  }
  is_running = false;
  mutex_unlock(&lock);
}

void watcher_after_fork(void) {
  lock = (struct mutex){0};
  is_running = false;
  atomic_store_explicit(&requests, 0, memory_order_relaxed);
  watcher_start();
}
