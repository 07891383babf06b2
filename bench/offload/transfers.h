// What the rows of transfers.c and their CUDA twins share.
#ifndef TOMTE_BENCH_TRANSFERS_H
#define TOMTE_BENCH_TRANSFERS_H

#include "problems.h"

enum {
  SIDES = 4,
  EDGE = 512, // doubles in an edge or a halo: 4 KiB
  STRUCTURES = 10000,
  STRUCTURE_LENGTH = 32,
  MEDIUM = 1 << 19, // doubles in a medium array: 4 MiB
};

typedef struct {
  long length;
  double *values;
} sized_row;
#ifdef _OPENMP
#pragma omp declare mapper(sized_row r) map(r, r.values[0 : r.length])
#endif

// Each has an allocation of its own.
static inline sized_row *make_structures(void) {
  sized_row *rows = (sized_row *)allocate(STRUCTURES * sizeof *rows);
  for (long i = 0; i < STRUCTURES; i++) {
    rows[i].length = STRUCTURE_LENGTH;
    rows[i].values = (double *)allocate(STRUCTURE_LENGTH * sizeof(double));
  }
  return rows;
}

static inline void check_and_free_structures(sized_row *rows, double want) {
  for (long i = 0; i < STRUCTURES; i++) {
    check_all_equal(rows[i].values, STRUCTURE_LENGTH, want);
    free(rows[i].values);
  }
  free(rows);
}

// The boundary is periodic, so each side's neighbour is the opposite side.
static inline void exchange(double *const *halos, double *const *edges) {
  for (int side = 0; side < SIDES; side++)
    for (int i = 0; i < EDGE; i++)
      halos[side][i] = edges[side ^ 1][i];
}

#endif
