// Free-agent threads help with threadset(omp_pool) tasks, on the CPUs that teams leave unused.
// REQUIRES: clang
// RUN: %compile -fopenmp-version=60 %if emulated %{ -DEMULATED %}
// RUN: env OMP_NUM_THREADS=4 %run 3 4
// RUN: env OMP_NUM_THREADS=1 %run 0 4
// RUN: env OMP_NUM_THREADS=64 OMP_MAX_TASK_PRIORITY=2 OMP_WAIT_POLICY=passive %run 63 4
// RUN: env OMP_NUM_THREADS=1 OMP_THREADS_RESERVE='Free_Agent( 2 )' %run 2 4
// RUN: env OMP_NUM_THREADS=4 OMP_THREADS_RESERVE=structured %run 0 4
// RUN: env OMP_NUM_THREADS=4 OMP_THREAD_LIMIT=4 %run 0 4
// RUN: env OMP_NUM_THREADS=4 OMP_THREAD_LIMIT=5 OMP_THREADS_RESERVE='free_agent(2)' %run 2 3
// RUN: env OMP_NUM_THREADS=4 OMP_THREAD_LIMIT=3 OMP_THREADS_RESERVE=free_agent %run 2 1
#include "child.h"
#include "team_sizes.h"

#include <pthread.h>

static int agents; // that this run's settings give to the initial team

static void agents_run_at_once(void) {
  int arrived = 0, by_agents = 0;
  for (int i = 0; i < agents; i++) {
#pragma omp task threadset(omp_pool) shared(arrived, by_agents)
    {
      CHECK(omp_is_free_agent() && omp_ancestor_is_free_agent(0) && omp_in_explicit_task());
      CHECK_EQUAL(omp_get_thread_num(), omp_unassigned_thread);
      CHECK_EQUAL(omp_get_num_threads(), 1);
      MEET(&arrived, agents);
      count_up(&by_agents);
    }
  }
  AWAIT(&by_agents, agents);
#pragma omp taskwait
}

// Only pool tasks ever reach an agent, even when an agent creates or releases the others.
static long fibonacci(int n, unsigned seed) {
  if (n < 2)
    return n;
  long a = 0, b = 0, sum = 0;
  unsigned choice = next_random(&seed);
#pragma omp task threadset(omp_pool) shared(a) depend(out : a) priority(choice % 3)
  a = fibonacci(n - 1, seed);
  if (choice % 4) {
#pragma omp task threadset(omp_pool) shared(b) depend(out : b)
    b = fibonacci(n - 2, choice);
  } else {
#pragma omp task shared(b) depend(out : b)
    {
      CHECK(!omp_is_free_agent() && omp_get_thread_num() >= 0);
      b = fibonacci(n - 2, choice);
    }
  }
#pragma omp task shared(a, b, sum) depend(in : a, b)
  {
    CHECK(!omp_is_free_agent());
    sum = a + b;
  }
#pragma omp taskwait
  return sum;
}

static void work_of_every_kind(void) {
  CHECK_EQUAL(fibonacci(14, omp_get_thread_num()), 377);
  long sum = 0;
  int level = omp_get_level(), size = omp_get_num_threads();
#pragma omp taskloop threadset(omp_pool) reduction(+ : sum) grainsize(10)
  for (int i = 0; i < 3000; i++) {
    CHECK(omp_get_level() == level && omp_get_num_threads() == size);
    CHECK(agents || !omp_is_free_agent());
    sum += i;
  }
  CHECK_EQUAL(sum, 3000 * 2999 / 2);
}

static void barriers_wait_for_agents(int size) {
  for (int round = 0; round < 20; round++) {
    int done = 0;
#pragma omp parallel num_threads(size)
    for (int phase = 1; phase <= 3; phase++) {
      for (int i = 0; i < 5; i++) {
#pragma omp task threadset(omp_pool)
        count_up(&done);
      }
#pragma omp barrier
      CHECK(read_count(&done) >= 5 * phase * omp_get_num_threads());
    }
  }
#pragma omp parallel num_threads(size)
  work_of_every_kind();
}

static void agent_leads_a_team(void) {
  int done = 0;
#pragma omp task threadset(omp_pool) shared(done)
  {
#pragma omp parallel num_threads(2)
    {
      CHECK_EQUAL(omp_is_free_agent(), omp_get_thread_num() == 0);
      CHECK(omp_ancestor_is_free_agent(0) && !omp_ancestor_is_free_agent(2));
      CHECK_EQUAL(omp_get_ancestor_thread_num(0), omp_unassigned_thread);
    }
    count_up(&done);
  }
  AWAIT(&done, 1);
#pragma omp taskwait
}

static int left_for_exit;
static void *leave_tasks_behind(void *unused) {
  for (int i = 0; i < 100; i++) {
#pragma omp task threadset(omp_pool)
    count_up(&left_for_exit);
  }
  return unused;
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 3);
  agents = (int)strtol(argv[1], NULL, 10);
  agents_run_at_once();
  work_of_every_kind();
  if (agents)
    agent_leads_a_team();
  for (int size = 1; size <= 4; size++)
    barriers_wait_for_agents(size);
#pragma omp parallel num_threads(4)
  CHECK_EQUAL(omp_get_num_threads(), strtol(argv[2], NULL, 10));

  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, leave_tasks_behind, NULL) && !pthread_join(thread, NULL));
  CHECK_EQUAL(read_count(&left_for_exit), 100);

  CHECK_EQUAL(omp_pause_resource_all(omp_pause_hard), 0);
  agents_run_at_once();
#if !defined(SANITIZED) && !defined(EMULATED) // neither supports threads after a fork
  CHECK_EQUAL(status_of_child(agents_run_at_once), 0);
#endif
}
