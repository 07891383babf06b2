// What a program can ask of the simulator. Built without it, the program does the same for real.
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <time.h>

static inline int64_t simulated_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#ifdef SIMULATED

// Keeps the calling thread's core busy. A program that stops calling this is taken to hang.
void simulated_work(int64_t nanoseconds);
// The report on contended lines covers the time between these two. Each is called at most once.
void simulated_begin_counting(void);
void simulated_end_counting(void);
uint64_t simulated_seed(void);
// Prints that report and ends the program, wherever its other threads are.
void simulated_stop(void);

#else

static inline void simulated_work(int64_t nanoseconds) {
  for (int64_t end = nanoseconds ? simulated_now() + nanoseconds : 0; end && simulated_now() < end;)
    continue;
}
static inline void simulated_begin_counting(void) {}
static inline void simulated_end_counting(void) {}
static inline void simulated_stop(void) { exit(EXIT_SUCCESS); }

#endif
