#include "check/quiet.h"

#include "os/kernel_file.h"

#include <dirent.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The file has the call's number and its arguments, or the word "running".
static bool sleeps_until_woken(pid_t thread) {
  char text[256];
  if (!kernel_file_read(text, sizeof text, "/proc/self/task/%d/syscall", thread))
    return false;
  enum { NUMBER, WORD, OPERATION, VALUE, TIMEOUT, FIELDS };
  unsigned long fields[FIELDS];
  char *next = text;
  for (int index = 0; index < FIELDS; index++)
    fields[index] = strtoul(next, &next, 0);
  if (fields[NUMBER] != SYS_futex || fields[TIMEOUT])
    return false;
  // Another process may wake a shared futex, except that of pthread_join, which holds a thread's
  // id.
  return fields[OPERATION] & FUTEX_PRIVATE_FLAG || tgkill(getpid(), (pid_t)fields[VALUE], 0) == 0;
}

static const char *field_in(const char *status, const char *name) {
  const char *field = strstr(status, name);
  return field ? field + strlen(name) : "";
}

static bool thread_is_quiet(pid_t thread, uint64_t *switches) {
  char status[8192];
  if (!kernel_file_read(status, sizeof status, "/proc/self/task/%d/status", thread))
    return false;
  *switches += strtoull(field_in(status, "\nvoluntary_ctxt_switches:"), NULL, 10);
  // A main thread that has called pthread_exit stays listed.
  return *field_in(status, "\nState:\t") == 'Z' || sleeps_until_woken(thread);
}

// A POSIX timer may start a thread.
static bool has_timer(void) {
  char text[16];
  return kernel_file_read(text, sizeof text, "/proc/self/timers");
}

static bool has_handler(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
         action.sa_handler != SIG_IGN;
}

// Whether a signal handler might end a wait. Handlers of requests to end, such as SIGINT, count
// only if some thread waits outside OpenMP, as a server does for its shutdown.
static bool awaits_signal(bool has_own_wait) {
  static const int news[] = {SIGCHLD, SIGUSR1, SIGUSR2, SIGALRM, SIGIO, SIGURG, SIGWINCH, SIGCONT};
  static const int requests[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  bool awaits = false;
  for (size_t index = 0; index < COUNT_OF(news); index++)
    awaits |= has_handler(news[index]);
  for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
    awaits |= has_handler(number);
  for (size_t index = 0; has_own_wait && index < COUNT_OF(requests); index++)
    awaits |= has_handler(requests[index]);
  return awaits;
}

bool quiet_process(const struct table *waiters, const struct table *spinners, uint64_t *switches) {
  DIR *listing = opendir("/proc/self/task");
  if (!listing)
    return false;
  bool quiet = true, has_own_wait = false;
  *switches = 0;
  for (const struct dirent *entry; quiet && (entry = readdir(listing));) {
    pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
    struct key key = {thread, 0, 0};
    if (!thread || thread == gettid() || table_get(spinners, key))
      continue;
    quiet = thread_is_quiet(thread, switches);
    has_own_wait |= !table_get(waiters, key);
  }
  closedir(listing);
  return quiet && !has_timer() && !awaits_signal(has_own_wait);
}
