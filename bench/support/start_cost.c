// Start to exit of a whole process, measured on first_region.c.
#include "bench.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STARTS = 21 };

// Runs the program whose name is ours with `ending`. It writes its peak memory to `report`.
static double run_sibling(const char *ending, FILE *report) {
  char path[PATH_MAX], descriptor[16];
  snprintf(path, sizeof path, "%s-%s", program_invocation_name, ending);
  snprintf(descriptor, sizeof descriptor, "%d", report ? fileno(report) : -1);
  char *arguments[] = {path, report ? descriptor : NULL, NULL};
  pid_t child;
  int status;
  double start = now();
  CHECK(!posix_spawn(&child, path, NULL, NULL, arguments, environ));
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  return now() - start;
}

double start_time(void) {
  double with[STARTS], without[STARTS];
  for (int i = 0; i < STARTS; i++) {
    with[i] = run_sibling("first-region", NULL);
    without[i] = run_sibling("plain", NULL);
  }
  return median(with, STARTS) - median(without, STARTS);
}

static double peak_of_sibling(const char *ending) {
  FILE *report = tmpfile();
  long bytes;
  CHECK(report);
  run_sibling(ending, report);
  CHECK(pread(fileno(report), &bytes, sizeof bytes, 0) == sizeof bytes);
  fclose(report);
  return bytes;
}

double start_memory(void) { return peak_of_sibling("first-region") - peak_of_sibling("plain"); }
