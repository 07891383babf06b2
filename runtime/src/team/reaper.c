#include "team/reaper.h"

#include "os/clock.h"
#include "os/signals.h"
#include "state/thread.h"
#include "wait/mutex.h"

#include <stdlib.h>
#include <string.h>

// An idle worker ends after one or two of these. Making it again takes a ten-thousandth as long.
enum { INTERVAL = 250 * MILLISECOND };
// reaper_stop waits no longer than this. The reaper may be joining a thread whose destructors want
// a lock that the caller holds.
enum { STOP_PATIENCE = 500 * MILLISECOND };

static const struct reaper_job *job;

static struct {
  struct mutex lock;      // for writing any of these
  _Atomic uint32_t stops; // a thread runs for as long as this stays as it was at its start
  pthread_t handle;
  bool is_running;
  bool is_requested;
} reaper;

void reaper_set_job(const struct reaper_job *new_job) { job = new_job; }

static bool is_stopped(uint32_t stops) {
  return atomic_load_explicit(&reaper.stops, memory_order_relaxed) != stops;
}

// Returns whether the thread is to go on.
static bool reap_after_interval(uint32_t stops) {
  int64_t deadline = clock_nanoseconds() + INTERVAL;
  while (!is_stopped(stops) && clock_nanoseconds() < deadline)
    futex_wait(&reaper.stops, stops, deadline);
  if (is_stopped(stops))
    return false;
  bool has_more = job->reap();
  mutex_lock(&reaper.lock);
  bool goes_on = !is_stopped(stops);
  if (goes_on && !has_more && !reaper.is_requested) {
    goes_on = false;
    reaper.is_running = false;
    pthread_detach(pthread_self());
  }
  if (goes_on)
    reaper.is_requested = false;
  mutex_unlock(&reaper.lock);
  return goes_on;
}

static void *reaper_main(void *stops) {
  pthread_setname_np(pthread_self(), "tomte-reaper");
  while (reap_after_interval((uintptr_t)stops)) {
  }
  thread_end_self();
  return NULL;
}

// The handler runs before the destructors of the static objects that exist by now, whichever thread
// calls exit.
static void watch_exit(void) { (void)atexit(job->on_exit); }

bool reaper_request(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (thread_exit_has_begun())
    return false;
  KEEP_ERRNO;
  pthread_once(&once, watch_exit);
  mutex_lock(&reaper.lock);
  reaper.is_requested = reaper.is_running;
  uintptr_t stops = atomic_load_explicit(&reaper.stops, memory_order_relaxed);
  if (!reaper.is_running)
    reaper.is_running = !signals_start_blocked_thread(&reaper.handle, reaper_main, (void *)stops);
  bool has_thread = reaper.is_running;
  mutex_unlock(&reaper.lock);
  return has_thread;
}

void reaper_stop(void) {
  mutex_lock(&reaper.lock);
  bool was_running = reaper.is_running;
  reaper.is_running = false;
  pthread_t handle = reaper.handle;
  atomic_fetch_add_explicit(&reaper.stops, 1, memory_order_relaxed);
  mutex_unlock(&reaper.lock);
  if (!was_running)
    return;
  futex_wake(&reaper.stops, INT32_MAX);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  struct timespec until =
      clock_timespec((int64_t)now.tv_sec * SECOND + now.tv_nsec + STOP_PATIENCE);
  if (pthread_timedjoin_np(handle, NULL, &until) != 0)
    pthread_detach(handle);
}

void reaper_forget(void) { memset(&reaper, 0, sizeof reaper); }
