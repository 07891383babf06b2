// Signals that interrupt sleeping threads end no wait early.
// RUN: %compile
// RUN: env OMP_WAIT_POLICY=passive %run
#include "team_sizes.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { SIZE = 4 };
static pthread_t members[SIZE];
static int signals;

static void note_signal(int number) {
  if (number == SIGUSR1)
    count_up(&signals);
}

static void pester_the_others(void) {
  for (int i = 0; i < 5 * SIZE; i++) {
    if (i % SIZE != omp_get_thread_num())
      pthread_kill(members[i % SIZE], SIGUSR1);
    usleep(100);
  }
}

int main(void) {
  CHECK(!sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal}, NULL));
  int step = 0;
#pragma omp parallel num_threads(SIZE)
  {
    members[omp_get_thread_num()] = pthread_self();
#pragma omp barrier
#pragma omp single
#pragma omp task
    pester_the_others(), step++;
    CHECK_EQUAL(step, 1);
#pragma omp barrier
#pragma omp critical
    {
      int seen = step;
      pester_the_others();
      step = seen + 1;
    }
#pragma omp barrier
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < SIZE; i++) {
#pragma omp ordered
      {
        pester_the_others();
        CHECK_EQUAL(step++, 1 + SIZE + i);
      }
    }
  }
  pester_the_others();
#pragma omp parallel num_threads(SIZE) reduction(+ : step)
  step++;
  CHECK(step == 1 + 3 * SIZE && read_count(&signals) > 0);
}
