// Threads of the program that have used OpenMP and are now blocked take no CPUs from a region.
// REQUIRES: host-device
// RUN: %compile
// RUN: %run
// RUN: %run nowait
#include "check.h"

#include <omp.h>
#include <pthread.h>

enum { IDLE_THREADS = 8 };

static pthread_barrier_t barrier;

static void *stay_idle(void *unused) {
  CHECK(omp_get_max_threads() > 0);
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  return unused;
}

int main(int argc, char **argv) {
  pthread_t threads[IDLE_THREADS];
  pthread_barrier_init(&barrier, NULL, IDLE_THREADS + 1);
  for (int i = 0; i < IDLE_THREADS; i++)
    CHECK(!pthread_create(&threads[i], NULL, stay_idle, NULL));
  pthread_barrier_wait(&barrier);
  int size = 0;
  if (argc > 1) {
#pragma omp target parallel nowait map(size)
#pragma omp single
    size = omp_get_num_threads();
#pragma omp taskwait
  } else {
#pragma omp target parallel map(size)
#pragma omp single
    size = omp_get_num_threads();
  }
  CHECK_EQUAL(size, omp_get_max_threads());
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < IDLE_THREADS; i++)
    pthread_join(threads[i], NULL);
}
