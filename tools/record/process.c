#include "record/process.h"

#include "os/kernel_file.h"
#include "record/log.h"
#include "support/rank.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static struct process_times *times;
static int64_t earlier_without_cpu;
static atomic_bool is_paused;

static pthread_mutex_t lock; // of these and of `times`
static int leaders, threads;

// The recorder is loaded only at the first use of OpenMP, and what came before is serial time too.
// The kernel gives the start in ticks since it booted.
static int64_t start_time(void) {
  char status[1024];
  const char *rest =
      kernel_file_read_path(status, sizeof status, "/proc/self/stat") ? strrchr(status, ')') : NULL;
  for (int field = 2; rest && field < 22; field++)
    rest = strchr(rest + 1, ' ');
  if (!rest)
    return now_ns();
  struct timespec boot;
  clock_gettime(CLOCK_BOOTTIME, &boot);
  int64_t start = strtoll(rest, NULL, 10) * (1000000000 / sysconf(_SC_CLK_TCK));
  return now_ns() - (boot.tv_sec * 1000000000 + boot.tv_nsec - start);
}

// The main thread's time in the kernel's run queues so far.
static int64_t time_without_cpu(void) {
  char numbers[96];
  const char *second = kernel_file_read_path(numbers, sizeof numbers, "/proc/self/schedstat")
                           ? strchr(numbers, ' ')
                           : NULL;
  return second ? strtoll(second, NULL, 10) : 0;
}

void process_begin(int cpus) {
  static struct process_times unrecorded;
  // After a fork, another thread may have been in the middle of changing these.
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  leaders = threads = 0;
  earlier_without_cpu = time_without_cpu();
  struct record record = {RECORD_PROCESS, .process = {getpid(), rank_of_process()}};
  times = log_append_with(&(struct log){0}, record, sizeof *times) ?: &unrecorded;
  *times = (struct process_times){start_time(), .cpus = cpus};
  times->paused.since = process_is_paused() ? times->start : 0;
  snprintf(times->name, sizeof times->name, "%s", program_invocation_short_name);
}

void process_end(void) {
  if (!times)
    return;
  times->end = now_ns();
  times->without_cpu = time_without_cpu() - earlier_without_cpu;
}

static void set_running(struct stopwatch *watch, bool runs, int64_t now) {
  *watch = (struct stopwatch){stopwatch_read(*watch, now), runs ? now : 0};
}

void process_pause(bool pauses) {
  pthread_mutex_lock(&lock);
  atomic_store(&is_paused, pauses);
  set_running(&times->paused, pauses, now_ns());
  pthread_mutex_unlock(&lock);
}

bool process_is_paused(void) { return atomic_load_explicit(&is_paused, memory_order_relaxed); }

void process_count_leaders(int change, int64_t now) {
  pthread_mutex_lock(&lock);
  leaders += change;
  set_running(&times->in_constructs, leaders > 0, now);
  pthread_mutex_unlock(&lock);
}

int process_count_threads(int change) {
  pthread_mutex_lock(&lock);
  int count = threads += change;
  if (count > times->most_threads)
    times->most_threads = count;
  pthread_mutex_unlock(&lock);
  return count;
}

int process_cpus(void) { return times->cpus; }
