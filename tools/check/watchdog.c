// Time is counted in the watchdog's own looks at the threads, and not by the clock. So a process
// that was stopped for a while, as by a debugger, is not taken for a stuck one.
#include "check/watchdog.h"

#include "check/cycle.h"
#include "check/hang.h"
#include "check/quiet.h"
#include "os/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <tomte.h>

// In a conforming program a cycle never ends. It must still last a second, for programs that unset
// a lock from another thread. A standstill is a process in which every thread is blocked.
enum { LOOKS_A_SECOND = 10, CYCLE_SECONDS = 1, STANDSTILL_SECONDS = 2, LONG_WAIT_SECONDS = 5 };

// For how many looks in a row something has held, with the same sum of counters.
struct streak {
  uint64_t sum;
  int looks;
};

struct watch {
  bool waiters_spin;
  struct streak cycle, all_waiting, standstill;
};

static atomic_bool is_running;

// True at the one look with which the streak reaches its length.
static bool lasts(struct streak *streak, bool holds, uint64_t sum, int seconds) {
  *streak = (struct streak){sum, holds && sum == streak->sum ? streak->looks + 1 : 0};
  return streak->looks == seconds * LOOKS_A_SECOND;
}

static uint64_t sum_of_events(const struct threads *threads) {
  uint64_t sum = 0;
  FOR_EACH(thread, threads) { sum += (*thread)->events; }
  return sum;
}

static void look_for_cycle(struct watch *watch, const struct threads *threads) {
  struct threads cycle = cycle_find(threads);
  // A member may run tasks while it waits in a barrier, so only the waits for locks must not
  // change.
  uint64_t sum = 0;
  FOR_EACH(thread, &cycle) {
    sum += activity_is_lock(thread_wait(*thread)->kind) ? (*thread)->events : 0;
  }
  if (lasts(&watch->cycle, cycle.count > 0, sum, CYCLE_SECONDS))
    hang_report_cycle(threads, &cycle);
  free(cycle.items);
}

// Waiters are the threads that wait or idle in the runtime. Spinners are those of them that may
// use a CPU meanwhile.
struct census {
  size_t living, waiting, busy;
  struct table waiters, spinners;
};

static struct census take_census(const struct watch *watch, const struct threads *threads) {
  struct census census = {0};
  FOR_EACH(item, threads) {
    struct thread *thread = *item;
    if (thread->has_ended)
      continue;
    bool is_idle = thread->type == ompt_thread_worker && !thread->frames.count;
    bool is_spare_helper = thread->type == ompt_thread_other && thread->frames.count <= 1;
    census.living++;
    census.waiting += thread_wait(thread) != NULL;
    census.busy += !thread_wait(thread) && !is_idle && !is_spare_helper;
    if (thread_wait(thread) || is_idle || is_spare_helper)
      table_put(&census.waiters, (struct key){thread->id, 0, 0}, thread);
    // A waiter for a lock wakes now and then to look at it.
    const struct frame *wait = thread_wait(thread);
    if ((wait && activity_is_lock(wait->kind)) || (watch->waiters_spin && (wait || is_idle)))
      table_put(&census.spinners, (struct key){thread->id, 0, 0}, thread);
  }
  return census;
}

// False once there is nobody left to watch.
static bool look(struct watch *watch) {
  const struct threads *threads = threads_freeze();
  look_for_cycle(watch, threads);
  struct census census = take_census(watch, threads);
  uint64_t events = sum_of_events(threads);
  bool is_still = census.waiting && events == watch->all_waiting.sum;
  bool awaits_program = census.waiting && !census.busy && threads_visit_events(NULL);
  if (lasts(&watch->all_waiting, awaits_program, events, LONG_WAIT_SECONDS))
    hang_report_long_wait(threads, LONG_WAIT_SECONDS);
  if (!census.living)
    atomic_store(&is_running, false);
  threads_thaw();

  // Not while they are frozen, or they would be asleep on their mutexes.
  uint64_t switches = 0;
  is_still = is_still && quiet_process(&census.waiters, &census.spinners, &switches);
  table_clear(&census.waiters);
  table_clear(&census.spinners);
  if (lasts(&watch->standstill, is_still, events + switches, STANDSTILL_SECONDS))
    hang_report_standstill(threads_freeze());
  return census.living > 0;
}

static void note_policy(const char *name, const char *value, UNUSED const char *origin,
                        void *waiters_spin) {
  if (strcmp(name, "OMP_WAIT_POLICY") == 0)
    *(bool *)waiters_spin = strcasecmp(value, "active") == 0;
}

static void *run(UNUSED void *argument) {
  struct watch watch = {0};
  tomte_list_settings(note_policy, &watch.waiters_spin);
  do
    nanosleep(&(struct timespec){.tv_nsec = 1000000000 / LOOKS_A_SECOND}, NULL);
  while (look(&watch));
  return NULL;
}

void watchdog_start(void) {
  if (atomic_load_explicit(&is_running, memory_order_relaxed) || atomic_exchange(&is_running, true))
    return;
  pthread_t watchdog;
  int error = signals_start_blocked_thread(&watchdog, run, NULL);
  if (error)
    say("check: warning: hangs will not be found: cannot start a thread: %s", strerror(error));
  else
    pthread_detach(watchdog);
}

static void forget_in_child(void) { atomic_store(&is_running, false); }

void watchdog_prepare(void) { pthread_atfork(NULL, NULL, forget_in_child); }
