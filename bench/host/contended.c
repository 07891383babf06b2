// Programs whose threads compete for a lock or for the CPUs. Each row is one run, in a process of
// its own. Those that could take very long stop early, and give the time that the whole would take.
#include "bench.h"
#include "leaves.h"
#include "visits.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static const double PATIENCE_SECONDS = 0.3;

// A hand-written work queue. The consumer looks through a table under the lock, again and again,
// and the producer needs the lock to post each job.
static double producer_behind_polled_lock(void) {
  enum { JOBS = 100 };
  int posted = 0, stop = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
  double start = now();
#pragma omp parallel num_threads(2)
  for (int leave = 0, is_producer = omp_get_thread_num(); !leave;) {
    if (is_producer)
      work_for(500e-6);
    omp_set_lock(&lock);
    if (is_producer)
      posted++, visit();
    else
      work_for(50e-6);
    leave = stop |= posted == JOBS || now() - start > PATIENCE_SECONDS;
    omp_unset_lock(&lock);
  }
  double seconds = now() - start;
  omp_destroy_lock(&lock);
  expect_visits(posted);
  return seconds * JOBS / posted;
}

// A language model's tokens, with four threads for each CPU: many brief phases and one long one.
static double crowded_mixed_barriers(void) {
  enum { TOKENS = 10, PHASES = 500 };
  int threads = 4 * omp_get_num_procs();
  double start = now();
  for (int token = 0; token < TOKENS; token++) {
#pragma omp parallel num_threads(threads)
    for (int phase = 1; phase <= PHASES; phase++) {
      work_for(phase == PHASES ? 1.5e-3 : 1.5e-6);
      visit();
#pragma omp barrier
    }
  }
  double seconds = now() - start;
  expect_visits(TOKENS * PHASES * threads);
  return seconds;
}

static void *serve(void *request) {
#pragma omp parallel num_threads(2)
  visit();
  return request;
}

// A server that starts a thread for each request, which runs one region.
static double thread_per_request(void) {
  enum { REQUESTS = 1000 };
  int served = 0;
  double start = now();
  for (; served < REQUESTS && now() - start < PATIENCE_SECONDS; served++) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, serve, NULL));
    pthread_join(thread, NULL);
  }
  double seconds = now() - start;
  expect_visits(2 * served);
  return seconds * REQUESTS / served;
}

// The threads hand work to each other by spinning on a flag of their own, as in MKL's LU. That
// costs whole time slices if the two share a CPU.
static void take_turns(void) {
  enum { STEPS = 6 };
  atomic_int turn = 0;
#pragma omp parallel num_threads(2)
  for (int step = omp_get_thread_num(); step < STEPS; step += 2) {
    while (turn != step)
      ;
    work_for(15e-6);
    turn++;
  }
  CHECK_EQUAL(turn, STEPS);
}

// It first runs ordinary regions while the kernel places its threads.
static void *job_with_own_spin(void *result) {
  enum { REGIONS = 100 };
  int regions = 0;
  for (double end = now() + 0.15; now() < end;) {
#pragma omp parallel num_threads(2)
    work_for(500e-6);
    work_for(3e-3);
  }
  double start = now();
  for (; now() - start < PATIENCE_SECONDS; regions++)
    take_turns();
  *(double *)result = (now() - start) * REGIONS / regions;
  return NULL;
}

static double two_jobs_with_own_spin(void) {
  int status;
  double seconds;
  pid_t second_job = fork();
  CHECK(second_job >= 0);
  job_with_own_spin(&seconds);
  if (!second_job)
    _exit(0);
  CHECK(waitpid(second_job, &status, 0) == second_job && status == 0);
  return seconds;
}

// The same two in one process.
static double two_teams_with_own_spin(void) {
  double seconds[2];
  pthread_t second_job;
  CHECK(!pthread_create(&second_job, NULL, job_with_own_spin, &seconds[1]));
  job_with_own_spin(&seconds[0]);
  pthread_join(second_job, NULL);
  return (seconds[0] + seconds[1]) / 2;
}

ROWS(MEASURED(producer_behind_polled_lock), MEASURED(crowded_mixed_barriers),
     MEASURED(thread_per_request), MEASURED(two_jobs_with_own_spin),
     MEASURED(two_teams_with_own_spin))
