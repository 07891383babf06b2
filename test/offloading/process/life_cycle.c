// The events of a process's life in combination: first use from many threads at once, then pausing
// and forking with helpers and workers alive, under a stream of signals; and exit at a random
// moment with regions in flight.
// A GPU driver does not survive fork, and the sanitizers do not support threads after one.
// REQUIRES: host-device
// UNSUPPORTED: sanitizer
// RUN: %compile
// RUN: %run
// RUN: env OMP_WAIT_POLICY=passive LIBOMP_NUM_HIDDEN_HELPER_THREADS=1 %run
#include "child.h"

#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

enum { USERS = 6, CHAIN = 20, EXIT_STATUS = 17 };

static void offload_chains(void) {
#pragma omp parallel num_threads(3)
  {
    int value = 0;
    for (int i = 0; i < CHAIN; i++) {
#pragma omp target nowait map(tofrom : value) depend(inout : value)
#pragma omp parallel for num_threads(2) reduction(+ : value)
      for (int j = 0; j < 2; j++)
        value++;
    }
#pragma omp taskwait
    CHECK_EQUAL(value, 2 * CHAIN);
  }
}

static void *use_and_pause(void *start) {
  pthread_barrier_wait(start);
  for (int round = 0; round < 3; round++) {
    offload_chains();
    CHECK(!omp_pause_resource(omp_pause_soft, omp_get_initial_device()));
  }
  return NULL;
}

static void ignore(int signal_number) {}

static void start_signals(void) {
  CHECK(!sigaction(SIGPROF, &(struct sigaction){.sa_handler = ignore}, NULL));
  CHECK(!setitimer(ITIMER_PROF, &(struct itimerval){{0, 500}, {0, 500}}, NULL));
}

static void crowd_then_fork(void) {
  pthread_t users[USERS];
  pthread_barrier_t start;
  pthread_barrier_init(&start, NULL, USERS);
  start_signals();
  for (int i = 0; i < USERS; i++)
    CHECK(!pthread_create(&users[i], NULL, use_and_pause, &start));
  for (int i = 0; i < USERS; i++)
    pthread_join(users[i], NULL);
  CHECK(!setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL));
  for (int round = 0; round < 3; round++) {
    offload_chains();
    CHECK_EQUAL(status_of_child(offload_chains), 0);
    CHECK(!omp_pause_resource_all(round ? omp_pause_hard : omp_pause_soft));
  }
}

static int delay;

static void *offload_for_ever(void *unused) {
  for (;;)
    offload_chains();
}

static void exit_beside_busy_thread(void) {
  pthread_t busy;
  CHECK(!pthread_create(&busy, NULL, offload_for_ever, NULL));
  usleep(delay);
  exit(EXIT_STATUS);
}

static void exit_with_own_regions_queued(void) {
  static int value;
  for (int i = 0; i < CHAIN; i++) {
#pragma omp target nowait map(tofrom : value) depend(inout : value)
    value++;
  }
  usleep(delay / 10);
  exit(EXIT_STATUS);
}

int main(void) {
  CHECK_EQUAL(status_of_child(crowd_then_fork), 0);
  for (delay = 0; delay < 10000; delay += 1000) {
    CHECK_EQUAL(status_of_child(exit_beside_busy_thread), EXIT_STATUS);
    CHECK_EQUAL(status_of_child(exit_with_own_regions_queued), EXIT_STATUS);
  }
}
