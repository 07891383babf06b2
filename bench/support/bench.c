#include "bench.h"

#include <time.h>

enum { SAMPLES = 5 };
static const double SAMPLE_SECONDS = 0.008;

static double read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

double now(void) { return read_clock(CLOCK_MONOTONIC); }

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

void sort(double *values, int count) { qsort(values, count, sizeof *values, compare_doubles); }

double median(double *values, int count) {
  sort(values, count);
  return values[count / 2];
}

static double time_once(repeated_fn *repeat, long count) {
  double start = now();
  repeat(count);
  return now() - start;
}

double seconds_per_repetition(repeated_fn *repeat) {
  repeat(1);
  long count = 1;
  // Twice, since one interruption would end the search at a count far too small.
  for (int long_enough = 0; long_enough < 2;)
    if (time_once(repeat, count) < SAMPLE_SECONDS)
      count *= 2;
    else
      long_enough++;
  double samples[SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    samples[i] = time_once(repeat, count);
  return median(samples, SAMPLES) / count;
}

double median_run(double (*program)(int size), int size) {
  double samples[SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    samples[i] = program(size);
  return median(samples, SAMPLES);
}

void compute_for(double seconds) {
  for (double end = now() + seconds; now() < end;)
    ;
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  CHECK(memory);
  return memory;
}

double cpu_share_during(void (*action)(void)) {
  double start = now(), used = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  action();
  return (read_clock(CLOCK_PROCESS_CPUTIME_ID) - used) / (now() - start);
}
