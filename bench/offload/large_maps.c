// Constructs with very many parts, whose cost for each part must not grow with their number.
#include "transfers.h"

#include <omp.h>

typedef struct {
  double *values;
} bare_row;

// A deep copy by hand, which visits the rows in a scattered order.
static double attach_scattered(void) {
  enum { COUNT = 50000, SCATTER = 1000003 };
  bare_row *rows = allocate(COUNT * sizeof *rows);
  double *values = allocate(COUNT * sizeof *values), sum = 0;
  for (long i = 0; i < COUNT; i++)
    *(rows[i].values = &values[i]) = 1;
  double start = now();
#pragma omp target enter data map(to : rows[0 : COUNT])
  for (long k = 0; k < COUNT; k++) {
#pragma omp target enter data map(to : rows[k * SCATTER % COUNT].values[0 : 1])
  }
  double seconds = now() - start;
#pragma omp target map(sum)
  for (long i = 0; i < COUNT; i++)
    sum += rows[i].values[0];
  CHECK_EQUAL(sum, COUNT);
  return seconds / COUNT;
}

// LLVM refuses the pool after the rows, so here it comes first.
static double rows_in_pool(void) {
  enum { COUNT = 20000, LENGTH = 4 };
  sized_row *rows = allocate(COUNT * sizeof *rows);
  double *pool = allocate(COUNT * LENGTH * sizeof *pool);
  for (long i = 0; i < COUNT; i++)
    rows[i] = (sized_row){LENGTH, &pool[LENGTH * i]};
  double start = now();
#pragma omp target data map(pool[0 : COUNT * LENGTH]) map(rows[0 : COUNT])
#pragma omp target
  for (long i = 0; i < COUNT; i++)
    rows[i].values[1] = i;
  double seconds = now() - start;
  for (long i = 0; i < COUNT; i++)
    CHECK_EQUAL(pool[LENGTH * i + 1], i);
  return seconds / COUNT;
}

// One colour of a red-black grid.
static double strided_update(void) {
  enum { COUNT = 2000000 };
  double (*pairs)[2] = allocate(COUNT * sizeof *pairs), seconds;
#pragma omp target data map(pairs[0 : COUNT])
  {
    for (long i = 0; i < COUNT; i++)
      pairs[i][0] = pairs[i][1] = 1;
    double start = now();
#pragma omp target update to(pairs[0 : COUNT][0 : 1])
    seconds = now() - start;
  }
  for (long i = 0; i < COUNT; i++)
    CHECK(pairs[i][0] == 1 && pairs[i][1] == 0);
  return seconds / COUNT;
}

ROWS(MEASURED(attach_scattered), MEASURED(rows_in_pool), MEASURED(strided_update))
