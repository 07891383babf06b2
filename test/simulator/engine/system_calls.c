// Stands in for libc's clocks, sleeps, futexes and scheduling calls.
#include "system_calls.h"

#include "caches.h"
#include "contention.h"
#include "kernel.h"
#include "report.h"
#include "spins.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SECOND (1000 * MS)

void system_call_begin(void) {
  caches_finish_all();
  running->now += COST_SYSTEM_CALL;
  kernel_take_turn();
}

picoseconds system_call_deadline(const struct timespec *time, bool is_relative) {
  if (!time || time->tv_sec > NEVER / SECOND / 2)
    return NEVER;
  return time->tv_sec * SECOND + time->tv_nsec * NS + (is_relative ? running->now : 0);
}

static int fail_with(int error) {
  errno = error;
  return -1;
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  if (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID)
    report_failure("the clocks of CPU time are not simulated");
  caches_finish_loads();
  caches_spend(COST_CLOCK);
  spins_note_clock_read();
  *time = (struct timespec){running->now / SECOND, running->now % SECOND / NS};
  return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                    struct timespec *remaining) {
  (void)clock, (void)remaining;
  system_call_begin();
  kernel_block(NULL, system_call_deadline(time, !(flags & TIMER_ABSTIME)));
  return 0;
}

int nanosleep(const struct timespec *time, struct timespec *remaining) {
  return clock_nanosleep(CLOCK_MONOTONIC, 0, time, remaining);
}

int usleep(useconds_t microseconds) {
  return nanosleep(&(struct timespec){.tv_nsec = microseconds * (US / NS)}, NULL);
}

// No signal ever comes.
int pause(void) {
  system_call_begin();
  for (;;)
    kernel_block(NULL, NEVER);
}

static long futex(const uint32_t *word, int operation, uint32_t value,
                  const struct timespec *limit) {
  operation &= FUTEX_CMD_MASK;
  if (operation == FUTEX_WAKE)
    return kernel_wake(word, (int)value);
  if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
    report_failure("futex operation %d is not simulated", operation);
  if (*word != value)
    return fail_with(EAGAIN);
  if (machine.shakes && machine_random(64) == 0)
    return fail_with(EINTR);
  contention_note_sleep();
  picoseconds deadline = system_call_deadline(limit, operation == FUTEX_WAIT);
  return kernel_block(word, deadline) ? 0 : fail_with(ETIMEDOUT);
}

// Any other call fails, as on a kernel that lacks it.
long syscall(long number, ...) {
  system_call_begin();
  if (number != SYS_futex)
    return fail_with(ENOSYS);
  va_list arguments;
  va_start(arguments, number);
  const uint32_t *word = va_arg(arguments, const uint32_t *);
  int operation = va_arg(arguments, int);
  uint32_t value = va_arg(arguments, uint32_t);
  const struct timespec *limit = va_arg(arguments, const struct timespec *);
  va_end(arguments);
  return futex(word, operation, value, limit);
}

int sched_yield(void) {
  system_call_begin();
  kernel_yield();
  return 0;
}

int sched_getcpu(void) { return running->core; }

int getcpu(unsigned *cpu, unsigned *node) {
  if (cpu)
    *cpu = running->core;
  if (node)
    *node = running->core / machine.cores_per_node;
  return 0;
}

// The first thread's id is the process's. The others' are beyond any that Linux gives out.
enum { FIRST_ID = 1 << 23 };

pid_t gettid(void) { return running->number ? FIRST_ID + running->number : getpid(); }

static pthread_t thread_with_id(pid_t id) {
  return (pthread_t)(id ? &threads[MAX(id - FIRST_ID, 0)] : running);
}

int tgkill(pid_t process, pid_t id, int signal) {
  if (process != getpid() || signal != 0)
    report_failure("signals are not simulated");
  system_call_begin();
  return ((struct thread *)thread_with_id(id))->state == THREAD_ENDED ? fail_with(ESRCH) : 0;
}

int pthread_getaffinity_np(pthread_t handle, size_t bytes, cpu_set_t *mask) {
  system_call_begin();
  memset(mask, 0, bytes);
  memcpy(mask, &((struct thread *)handle)->allowed, MIN(bytes, sizeof(struct core_set)));
  return 0;
}

int pthread_setaffinity_np(pthread_t handle, size_t bytes, const cpu_set_t *mask) {
  system_call_begin();
  struct core_set allowed = {0};
  for (int core = 0; core < machine.cores; core++)
    if (CPU_ISSET_S(core, bytes, mask))
      core_set_add(&allowed, core);
  if (core_set_is_empty(&allowed))
    return EINVAL;
  kernel_set_affinity((struct thread *)handle, &allowed);
  return 0;
}

int sched_getaffinity(pid_t id, size_t bytes, cpu_set_t *mask) {
  return pthread_getaffinity_np(thread_with_id(id), bytes, mask);
}

int sched_setaffinity(pid_t id, size_t bytes, const cpu_set_t *mask) {
  int error = pthread_setaffinity_np(thread_with_id(id), bytes, mask);
  return error ? fail_with(error) : 0;
}

// __sysconf is the real one.
long sysconf(int name) {
  bool counts_cores = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return counts_cores ? machine.cores : __sysconf(name);
}
