// Runs the workload of one seed, or describes those of several. bench/search.py calls it.
#include "bench.h"
#include "neighbour.h"
#include "process_status.h"
#include "workload.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  double start, end;
} interval;

// A second job sees this too.
static struct {
  pthread_barrier_t start_line;
  interval copies[MOST_COPIES];
} *shared;
static workload copies[MOST_COPIES];

static void *run_copy(void *copy) {
  workload *w = copy;
  interval *own = &shared->copies[w - copies];
  // Starting the team's threads is not timed.
#pragma omp parallel num_threads(w->threads)
  CHECK_EQUAL(omp_get_num_threads(), w->threads);
  pthread_barrier_wait(&shared->start_line);
  own->start = now();
  run(w);
  own->end = now();
  return NULL;
}

static void run_in_teams(void) {
  pthread_t threads[MOST_COPIES];
  for (int i = 1; i < copies->copies; i++)
    CHECK(!pthread_create(&threads[i], NULL, run_copy, &copies[i]));
  run_copy(copies);
  for (int i = 1; i < copies->copies; i++)
    pthread_join(threads[i], NULL);
  for (int i = 0; i < copies->copies; i++)
    check_results(&copies[i]);
}

static void run_in_two_jobs(void) {
  int status;
  pid_t second = fork();
  CHECK(second >= 0);
  if (!second)
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  run_copy(&copies[!second]);
  check_results(&copies[!second]);
  if (!second)
    _exit(0);
  CHECK(waitpid(second, &status, 0) == second && status == 0);
}

// From the first copy's start to the last one's end.
static double seconds_of_all_copies(void) {
  pthread_barrierattr_t across_processes;
  pthread_barrierattr_init(&across_processes);
  pthread_barrierattr_setpshared(&across_processes, PTHREAD_PROCESS_SHARED);
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(shared != MAP_FAILED);
  CHECK(!pthread_barrier_init(&shared->start_line, &across_processes, copies->copies));
  if (copies->company == SECOND_JOB)
    run_in_two_jobs();
  else
    run_in_teams();
  interval all = shared->copies[0];
  for (int i = 1; i < copies->copies; i++) {
    all.start = fmin(all.start, shared->copies[i].start);
    all.end = fmax(all.end, shared->copies[i].end);
  }
  return all.end - all.start;
}

// A runtime may read its settings while it is loaded, so the program has to start again.
static void enable_priorities(char **argv) {
  char highest[] = {'0' + HIGHEST_PRIORITY, 0};
  if (getenv("OMP_MAX_TASK_PRIORITY"))
    return;
  setenv("OMP_MAX_TASK_PRIORITY", highest, 0);
  CHECK(!execv("/proc/self/exe", argv));
}

static void replay(uint64_t seed, char **argv) {
  copies[0] = generate(seed);
  if (copies->has_priorities)
    enable_priorities(argv);
  for (int i = 1; i < copies->copies; i++)
    copies[i] = generate(seed);
  double seconds = copies->company == BUSY_PROCESS ? beside_busy_process(seconds_of_all_copies)
                                                   : seconds_of_all_copies();
  printf("%g s, %ld bytes\n", seconds, peak_memory());
}

__attribute__((noreturn)) static void exit_with_usage(void) {
  fputs("usage: SEED        runs a workload, and prints its time and peak memory\n"
        "       FIRST LAST  describes the workloads of these seeds\n",
        stderr);
  exit(2);
}

static uint64_t parse_seed(const char *text) {
  char *end;
  uint64_t seed = strtoull(text, &end, 10);
  if (!isdigit(*text) || *end || seed > INT64_MAX)
    exit_with_usage();
  return seed;
}

int main(int argc, char **argv) {
  if (argc == 2) {
    replay(parse_seed(argv[1]), argv);
    return 0;
  }
  if (argc != 3)
    exit_with_usage();
  for (uint64_t seed = parse_seed(argv[1]), last = parse_seed(argv[2]); seed <= last; seed++) {
    workload w = generate(seed);
    describe(&w);
    discard(&w);
  }
  return 0;
}
