#include "command/launch.h"

#include "command/binding.h"
#include "support/basics.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// As in the shell.
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_BY_SIGNAL = 128 };

// The file that execvp will run, or NULL.
static char *find_in_path(const char *name) {
  if (strchr(name, '/'))
    return new_text("%s", name);
  const char *folders = getenv("PATH");
  for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
    int length = (int)strcspn(folders, ":");
    char *path = new_text("%.*s%s%s", length, folders, length ? "/" : "", name);
    struct stat status;
    if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
      return path;
    free(path);
    if (!*(folders += length))
      return NULL;
  }
}

void launch_in_place(char **command, const char *tool) {
  char *path = find_in_path(command[0]);
  binding_prepare(path ? path : "", tool != NULL);
  free(path);
  if (tool)
    binding_load_tool(tool);
  execvp(command[0], command);
  int error = errno;
  if (error == ENOENT && !strchr(command[0], '/') && access(command[0], X_OK) == 0)
    say("cannot run %s: it is not in PATH; did you mean ./%s?", command[0], command[0]);
  else
    say("cannot run %s: %s", command[0], strerror(error));
  _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static sigset_t awaited;
// Of the latest signal that the program has had from outside, or 0.
static int64_t signal_time;

// `on_signal` gets every signal but SIGCHLD.
static int wait_for(pid_t child, void (*on_signal)(pid_t child, const siginfo_t *signal)) {
  for (;;) {
    siginfo_t signal;
    int status = 0;
    if (sigwaitinfo(&awaited, &signal) < 0)
      continue;
    if (signal.si_signo != SIGCHLD)
      on_signal(child, &signal);
    else if (waitpid(child, &status, WNOHANG) == child)
      return status;
  }
}

static pid_t start_child(const char *name) {
  pid_t child = fork();
  if (child < 0)
    give_up("cannot start %s: %s", name, strerror(errno));
  if (child == 0)
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  return child;
}

static void forward(pid_t child, const siginfo_t *signal) {
  signal_time = now_ns();
  // What the terminal sends, the child has had too.
  if (signal->si_code != SI_KERNEL)
    kill(child, signal->si_signo);
}

int launch_and_wait(char **command, const char *tool) {
  static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t original;
  sigemptyset(&awaited);
  for (size_t index = 0; index < COUNT_OF(signals); index++)
    sigaddset(&awaited, signals[index]);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
  pid_t child = start_child(command[0]);
  if (child == 0) {
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &original, NULL);
    launch_in_place(command, tool);
  }
  return wait_for(child, forward);
}

static int stopping_signal;

// Ends the writer of a report. `timeout` and launchers send each signal more than once, so one that
// comes within a second of the program's is ignored.
static void stop(pid_t child, const siginfo_t *signal) {
  enum { ECHO_NS = 1000000000 };
  if (signal->si_signo == SIGUSR1 || signal->si_signo == SIGUSR2 ||
      (signal_time && now_ns() - signal_time < ECHO_NS))
    return;
  stopping_signal = signal->si_signo;
  kill(child, SIGKILL);
}

int launch_function(int (*function)(void *argument), void *argument) {
  pid_t child = start_child("a process");
  if (child == 0)
    exit(function(argument));
  int status = wait_for(child, stop);
  return stopping_signal && WIFSIGNALED(status) ? W_EXITCODE(0, stopping_signal) : status;
}

bool launch_failed(int wait_status) {
  return WIFEXITED(wait_status) && WEXITSTATUS(wait_status) >= EXIT_TOOL_FAILED &&
         WEXITSTATUS(wait_status) <= EXIT_NOT_FOUND;
}

void launch_pass_on(int wait_status) {
  if (WIFEXITED(wait_status))
    exit(WEXITSTATUS(wait_status));
  int number = WTERMSIG(wait_status);
  // A core file of this process would replace the program's.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  prctl(PR_SET_DUMPABLE, 0);
  signal(number, SIG_DFL);
  sigset_t only_it;
  sigemptyset(&only_it);
  sigaddset(&only_it, number);
  sigprocmask(SIG_UNBLOCK, &only_it, NULL);
  raise(number);
  exit(EXIT_BY_SIGNAL + number);
}
