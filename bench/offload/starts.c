// Start to exit of a process that makes one launch, with and without the driver's cache of compiled
// PTX.
#include "bench.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STARTS = 3 };

static double run_once(void) {
  char *arguments[] = {program_invocation_name, "launch_once", NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child;
  int status;
  double start = now();
  CHECK(!posix_spawn(&child, program_invocation_name, &actions, NULL, arguments, environ));
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  posix_spawn_file_actions_destroy(&actions);
  return now() - start;
}

static double first_run(void) {
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  double seconds = run_once();
  unsetenv("CUDA_CACHE_DISABLE");
  return seconds;
}

// The median passes over the run that fills the cache.
static double second_run(void) {
  double seconds[STARTS];
  for (int i = 0; i < STARTS; i++)
    seconds[i] = run_once();
  return median(seconds, STARTS);
}

ROWS(MEASURED(first_run), MEASURED(second_run))
