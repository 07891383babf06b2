// The OpenMP versions of the whole programs that have tasks.
#include "leaves.h"
#include "programs.h"

void factor_in_parallel(double *matrix, int tiles, int n) {
  double (*a)[tiles][n * n] = (void *)matrix;
#pragma omp parallel
#pragma omp single
  for (int k = 0; k < tiles; k++) {
    double *diagonal = a[k][k];
#pragma omp task depend(inout : diagonal[0])
    tile_factor(diagonal, n);
    for (int r = k + 1; r < tiles; r++) {
      double *below = a[r][k];
#pragma omp task depend(in : diagonal[0]) depend(inout : below[0])
      tile_solve(diagonal, below, n);
    }
    for (int r = k + 1; r < tiles; r++)
      for (int c = k + 1; c <= r; c++) {
        double *left = a[r][k], *right = a[c][k], *tile = a[r][c];
#pragma omp task depend(in : left[0], right[0]) depend(inout : tile[0])
        tile_subtract_product(left, right, tile, n);
      }
  }
}

static void sort_with_tasks(int *values, int *sorted, int length, int cutoff) {
  if (length <= cutoff) {
    sort_serially(values, sorted, length);
    return;
  }
  int middle = length / 2;
#pragma omp task
  sort_with_tasks(sorted, values, middle, cutoff);
#pragma omp task
  sort_with_tasks(sorted + middle, values + middle, length - middle, cutoff);
#pragma omp taskwait
  merge_runs(values, middle, length, sorted);
}

void sort_in_parallel(int *values, int *sorted, int length, int cutoff) {
#pragma omp parallel
#pragma omp single
  sort_with_tasks(values, sorted, length, cutoff);
}

static long count_with_tasks(uint64_t node, int children, int rounds) {
  long below[children], count = 1;
  for (int i = 0; i < children; i++) {
#pragma omp task shared(below)
    {
      uint64_t child = child_of(node, i, rounds);
      below[i] = has_children(child) ? count_with_tasks(child, CHILDREN, rounds) : 1;
    }
  }
#pragma omp taskwait
  for (int i = 0; i < children; i++)
    count += below[i];
  return count;
}

long count_in_parallel(int root_children, int rounds) {
  long count = 0;
#pragma omp parallel
#pragma omp single
  count = count_with_tasks(0, root_children, rounds);
  return count;
}
