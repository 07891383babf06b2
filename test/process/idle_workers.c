// Teams share idle workers, so a process has about as many threads as it has ever needed at once.
// Those that no outermost team keeps go back to the system.
// RUN: %compile
// RUN: %run
// RUN: env OMP_WAIT_POLICY=passive OMP_THREAD_LIMIT=80 %run
#include "process_status.h"
#include "working_team.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

// The reaper, and the threads of a sanitizer or an emulator.
enum { OTHERS = 3, WIDTH = LARGEST_TEAM * 5 / 8 };

static int number = -1;
#pragma omp threadprivate(number)

static void await_thread_count(long most) {
  for (double limit = omp_get_wtime() + 60; thread_count() > most; usleep(10000))
    CHECK(omp_get_wtime() < limit);
}

static void take_turns_at_a_large_team(void) {
  int members = 0;
#pragma omp parallel num_threads(WIDTH)
  {
    number = omp_get_thread_num();
#pragma omp critical
#pragma omp parallel num_threads(WIDTH)
    count_up(&members);
  }
  CHECK(members == WIDTH * WIDTH && thread_count() < 2 * WIDTH + OTHERS);
}

// Each leader stays in a small region while the next has its turn.
static void lend_from_a_busy_team(void) {
  enum { LEADERS = 4 };
  int turn = 0;
#pragma omp parallel num_threads(LEADERS)
  {
    AWAIT(&turn, omp_get_thread_num());
    CHECK_TEAM_WORKS(WIDTH);
#pragma omp parallel num_threads(2)
#pragma omp master
    MEET(&turn, LEADERS);
  }
  CHECK(thread_count() < 2 * WIDTH + LEADERS + OTHERS);
}

static void *change_sizes(void *seed) {
  unsigned state = (size_t)seed;
  omp_set_max_active_levels(3);
#pragma omp parallel num_threads(3) firstprivate(state)
  {
    state += 16 * omp_get_thread_num();
    for (int round = 0; round < 25; round++) {
      int size = 1 + next_random(&state) % 6;
#pragma omp parallel num_threads(1 + round % 2)
      CHECK_TEAM_WORKS(size);
    }
  }
  return NULL;
}

static void *pause_often(void *unused) {
  for (int round = 0; round < 30; round++, usleep(500))
    CHECK(!omp_pause_resource_all(omp_pause_hard));
  return unused;
}

static void take_from_one_another(void) {
  pthread_t threads[3];
  for (size_t i = 0; i < 3; i++)
    CHECK(!pthread_create(&threads[i], NULL, i ? change_sizes : pause_often, (void *)i));
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
}

static int new_workers;

static void block_signal(int signal_number) {
  sigset_t mask;
  CHECK(!sigemptyset(&mask) && !sigaddset(&mask, signal_number));
  CHECK(!pthread_sigmask(SIG_BLOCK, &mask, NULL));
}

static int blocks_signal(int signal_number) {
  sigset_t mask;
  CHECK(!pthread_sigmask(SIG_BLOCK, NULL, &mask));
  return sigismember(&mask, signal_number);
}

// A worker has the signal mask that a new thread of its leader would inherit, and under gcc's ABI
// the CPUs too.
static void *serve_request(void *request) {
  static __thread int requests;
  cpu_set_t own;
  CHECK(!sched_getaffinity(0, sizeof own, &own));
  int is_pinned = (size_t)request % 2, cpu = sched_getcpu();
  if (is_pinned) {
    CPU_ZERO(&own);
    CPU_SET(cpu, &own);
    CHECK(!sched_setaffinity(0, sizeof own, &own));
    block_signal(SIGUSR1);
  }
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    new_workers += !requests++;
    CHECK_EQUAL(blocks_signal(SIGUSR1), is_pinned);
#ifndef __clang__
    CHECK(!is_pinned || sched_getcpu() == cpu);
#endif
  }
  return NULL;
}

// So many that a worker is sometimes moving to another CPU just as it is given a mask.
static void keep_workers_of_ended_leaders(void) {
  enum { REQUESTS = 1000 };
  for (size_t request = 0; request < REQUESTS; request++) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, serve_request, (void *)request));
    pthread_join(thread, NULL);
  }
  CHECK(new_workers < 50);
}

int main(void) {
  omp_set_max_active_levels(2);
  long at_rest = thread_count() + 1; // ThreadSanitizer starts one late
  take_turns_at_a_large_team();
  lend_from_a_busy_team();
  take_from_one_another();
  keep_workers_of_ended_leaders();
  await_thread_count(at_rest + WIDTH - 1);
#pragma omp parallel num_threads(WIDTH)
  CHECK_EQUAL(number, omp_get_thread_num());
  take_turns_at_a_large_team();
  CHECK(!omp_pause_resource_all(omp_pause_hard));
  await_thread_count(at_rest);
}
