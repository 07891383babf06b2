// The sizes, inputs and right answers that the OpenMP rows and their CUDA twins share.
// All values are small integers, so results are exact in any order of summation.
#ifndef TOMTE_BENCH_PROBLEMS_H
#define TOMTE_BENCH_PROBLEMS_H

#include "bench.h"

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__ static inline
#else
#define ANYWHERE static inline
#endif

enum {
  SMALL = 1024, // doubles in a small array: 8 KiB
  BATCH = 256,  // deferred launches between two waits
  LAUNCHERS = 16,
  LAUNCHES_EACH = 64,
  LARGE = 1 << 25, // doubles in a large array: 256 MiB
  SMALL_SUM = 65536,
  ROW_LENGTH = 1024,
  ROW_COUNT = LARGE / ROW_LENGTH,
  GRID = 4096,
  SPARSE_WIDTH = 16,
  SPARSE_ROWS = LARGE / SPARSE_WIDTH,
  PROBES = 4099,
};

ANYWHERE double x_at(long i) { return i % 7; }
ANYWHERE double y_at(long i) { return i % 5; }
ANYWHERE int column_at(int entry) {
  int k = entry % SPARSE_WIDTH;
  return (entry / SPARSE_WIDTH + 37 * k * k) % SPARSE_ROWS;
}
ANYWHERE double weight_of_row(int index) { return index % 3 + 1; }
// Large results are checked at these places, which include both ends.
ANYWHERE long probe_index(long probe, long length) { return probe * (length - 1) / (PROBES - 1); }

static inline double triad_at(long i) { return x_at(i) + 3 * y_at(i); }
static inline double weighted_at(long i) { return x_at(i) * weight_of_row(i / ROW_LENGTH); }

static inline double sum_of_x(long first, long length) {
  double sum = 0;
  for (long i = first; i < first + length; i++)
    sum += x_at(i);
  return sum;
}

static inline double row_sum_at(long index) { return sum_of_x(index * ROW_LENGTH, ROW_LENGTH); }

static inline double whole_dot(void) {
  enum { PERIOD = 7 * 5 };
  double sum = 0;
  for (long i = 0; i < PERIOD; i++) {
    long occurrences = (LARGE - i + PERIOD - 1) / PERIOD;
    sum += x_at(i) * y_at(i) * occurrences;
  }
  return sum;
}

static inline double stencil_at(long i) {
  long r = i / GRID, c = i % GRID;
  if (r == 0 || c == 0 || r == GRID - 1 || c == GRID - 1)
    return -1;
  return x_at(i - GRID) + x_at(i - 1) + x_at(i + 1) + x_at(i + GRID) - 3 * x_at(i);
}

static inline double sparse_product_at(long index) {
  double sum = 0;
  for (long entry = index * SPARSE_WIDTH; entry < (index + 1) * SPARSE_WIDTH; entry++)
    sum += x_at(entry) * y_at(column_at(entry));
  return sum;
}

static inline void check_probes(const double *probes, long length, double (*want)(long)) {
  for (long probe = 0; probe < PROBES; probe++)
    CHECK_EQUAL(probes[probe], want(probe_index(probe, length)));
}

static inline void check_all_equal(const double *values, long length, double want) {
  for (long i = 0; i < length; i++)
    CHECK_EQUAL(values[i], want);
}

#endif
