#include "check/quiet.h"

#include "os/kernel_file.h"

#include <dirent.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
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

// A signal handler could end any wait.
static bool has_timer(void) {
  char text[16];
  struct itimerval timer;
  struct sigaction action;
  return kernel_file_read(text, sizeof text, "/proc/self/timers") ||
         (getitimer(ITIMER_REAL, &timer) == 0 && timerisset(&timer.it_value) &&
          sigaction(SIGALRM, NULL, &action) == 0 && action.sa_handler != SIG_DFL);
}

bool quiet_process(const struct table *spinners, uint64_t *switches) {
  DIR *listing = opendir("/proc/self/task");
  if (!listing)
    return false;
  bool quiet = !has_timer();
  *switches = 0;
  for (const struct dirent *entry; quiet && (entry = readdir(listing));) {
    pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
    if (thread && thread != gettid() && !table_get(spinners, (struct key){thread, 0, 0}))
      quiet = thread_is_quiet(thread, switches);
  }
  closedir(listing);
  return quiet;
}
