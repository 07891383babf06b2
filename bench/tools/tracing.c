// How much `tomte trace` slows tasks of 10 µs: their time under it, over their time without it.
#include "bench.h"

#include <errno.h>
#include <omp.h>
#include <string.h>

enum { TASKS = 10000, TURNS = 15 };
static const double task_seconds = 10e-6;

// Every thread makes its own tasks, so that all of the cost is on the path that is timed.
static double seconds_per_task(int with_dependence) {
#pragma omp parallel
  compute_for(task_seconds);
  double start = now();
#pragma omp parallel
  {
    int done = 0;
    for (int i = 0; i < TASKS; i++) {
      if (with_dependence) {
#pragma omp task depend(inout : done) shared(done)
        compute_for(task_seconds), done++;
      } else {
#pragma omp task
        compute_for(task_seconds);
      }
    }
#pragma omp taskwait
    CHECK_EQUAL(done, with_dependence ? TASKS : 0);
  }
  return (now() - start) / TASKS;
}

static double plain_task(void) { return seconds_per_task(0); }
static double dependent_task(void) { return seconds_per_task(1); }

static double run_row(const char *prefix, const char *name) {
  char command[256], line[256];
  snprintf(command, sizeof command, "%s \"$PROGRAM\" %s 2>/dev/null", prefix, name);
  FILE *output = popen(command, "r"); // NOLINT(bugprone-command-processor): the text is constant
  CHECK(output && fgets(line, sizeof line, output) && pclose(output) == 0);
  return strtod(line + strlen(name), NULL);
}

static double slowdown_of(const char *name) {
  double ratios[TURNS];
  setenv("PROGRAM", program_invocation_name, 1);
  for (int i = 0; i < TURNS; i++) {
    ratios[i] = run_row("\"${PROGRAM%/*}/../bin/tomte\" trace -o /dev/null", name);
    ratios[i] /= run_row("", name);
  }
  return median(ratios, TURNS);
}

static double traced_task(void) { return slowdown_of("plain_task"); }
static double traced_dependent_task(void) { return slowdown_of("dependent_task"); }

ROWS(MEASURED(plain_task), MEASURED(dependent_task), MEASURED(traced_task),
     MEASURED(traced_dependent_task))
