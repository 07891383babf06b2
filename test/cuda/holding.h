// For tests of what a program waits for, which stop the mock's GPUs meanwhile.
#pragma once

#include "check.h"
#include "cuda_mock.h"
#include "stepped_clock.h"

#include <omp.h>
#include <pthread.h>

// Enough for a thread to start running ahead. The runtime then does not time that kernel again,
// which would make the thread wait, for some hundreds of runs.
enum { WARM_UP_RUNS = 128 };

static atomic_bool is_released;

static inline void *release_soon(void *unused) {
  usleep(5000);
  is_released = true;
  cuda_mock_hold(false);
  return unused;
}

// Whether the action lasts until the mock, which is held, is let go.
static inline bool waits(void (*action)(void)) {
  pthread_t thread;
  is_released = false;
  cuda_mock_hold(true);
  CHECK(!pthread_create(&thread, NULL, release_soon, NULL));
  action();
  bool has_waited = is_released;
  pthread_join(thread, NULL);
  return has_waited;
}

static inline void catch_up(void) { (void)omp_get_wtime(); }

// With the clock stopped, every kernel seems brief and every launch follows the last at once.
static inline void stop_clock(void) {
  use_stepped_clock();
  clock_step_ns = 0;
}

static inline void warm_up(void (*region)(void)) {
  for (int run = 0; run < WARM_UP_RUNS; run++)
    region();
  catch_up();
}

// With the clock stopped, the job that polls the queues would never find them idle, and end.
__attribute__((destructor(101))) static void restart_clock(void) { clock_step_ns = CLOCK_HURRIES; }
