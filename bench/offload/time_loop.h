// A time loop of three small kernels, which shift a ring of values by one place and add 1 or -1 to
// them in turn. Its norm is fetched every few steps, and is always the same.
#ifndef TOMTE_BENCH_TIME_LOOP_H
#define TOMTE_BENCH_TIME_LOOP_H

#include "problems.h"

enum { CELLS = 32768, STEPS_PER_NORM = 10 };

ANYWHERE double source_at(long step) { return step % 2 ? -1 : 1; }

static inline double first_norm(void) {
  double norm = 0;
  for (long i = 0; i < CELLS; i++)
    norm += x_at(i) * x_at(i);
  return norm;
}

static inline void check_cells(const double *cells, long steps) {
  for (long i = 0; i < CELLS; i++)
    CHECK_EQUAL(cells[i], x_at((i + steps) % CELLS));
}

#endif
