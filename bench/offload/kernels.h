// The sizes and right answers of the irregular kernels in kernels.c and kernels.cu.
#ifndef TOMTE_BENCH_KERNELS_H
#define TOMTE_BENCH_KERNELS_H

#include "problems.h"

enum {
  MEDIUM_SUM = 1 << 22,
  BINS = 16,
  CUBE = 320,
  SHORT_ROW = 100,
  SHORT_ROW_COUNT = 1 << 17,
  LOCAL_ROW = 256,
  LOCAL_ROW_COUNT = 1 << 16,
};

struct particle {
  double x, y, z, mass;
};
enum { PARTICLES = LARGE / 4, NEIGHBOURS = 8 };

// Each is in another cache line.
ANYWHERE int neighbour_of(int i, int which) {
  return (i * 33 + which * 129) & (PARTICLES / 16 - 1);
}

ANYWHERE double pull_on(const struct particle *particles, int i) {
  double sum = 0;
  for (int which = 0; which < NEIGHBOURS; which++) {
    const struct particle *other = &particles[neighbour_of(i, which)];
    sum += other->mass * (other->x + other->y + other->z);
  }
  return sum;
}

static inline double pull_at(long i) {
  double sum = 0;
  for (int which = 0; which < NEIGHBOURS; which++) {
    long first = 4L * neighbour_of((int)i, which);
    sum += x_at(first + 3) * sum_of_x(first, 3);
  }
  return sum;
}

// A size that the compiler cannot know.
static inline int at_run_time(int size) {
  volatile int hidden = size;
  return hidden;
}

ANYWHERE int bin_of(int i) { return (int)((i * 2654435761U >> 8) % BINS); }

// The first sixteenth of the items costs 100 times as much as the rest. Gives 1 for each.
ANYWHERE double uneven_item(int i) {
  unsigned state = 2 * i + 1;
  for (int step = i < MEDIUM_SUM / 16 ? 4000 : 40; step > 0; step--)
    state = state * 1664525U + (state >> 13 << 1);
  return state & 1 ? 1 : state;
}

static inline void check_bins(const double *bins) {
  static double want[BINS];
  if (!want[0])
    for (int i = 0; i < MEDIUM_SUM; i++)
      want[bin_of(i)] += x_at(i);
  for (int bin = 0; bin < BINS; bin++)
    CHECK_EQUAL(bins[bin], want[bin]);
}

static inline double short_row_sum_at(long index) { return sum_of_x(index * SHORT_ROW, SHORT_ROW); }

static inline double mirrored_at(long i) {
  return x_at(i) + 2 * x_at(i - i % LOCAL_ROW + LOCAL_ROW - 1 - i % LOCAL_ROW);
}

static inline double stencil_3d_at(long i) {
  long plane = (long)CUBE * CUBE;
  for (long stride = 1; stride <= plane; stride *= CUBE)
    if (i / stride % CUBE == 0 || i / stride % CUBE == CUBE - 1)
      return -1;
  return x_at(i - plane) + x_at(i - CUBE) + x_at(i - 1) + x_at(i + 1) + x_at(i + CUBE) +
         x_at(i + plane) - 5 * x_at(i);
}

#endif
