// Whole programs, each at a fine and a coarse grain. Set-up and checks are outside the times.
#include "bench.h"
#include "conjugate_gradient.h"
#include "leaves.h"

#include <string.h>

#define AT_TWO_GRAINS(program, fine, coarse)                                                       \
  static double program##_fine(void) { return median_run(program, fine); }                         \
  static double program##_coarse(void) { return median_run(program, coarse); }

// The matrix min(r, c) + 1 has a factor of ones.
static double cholesky(int n) {
  int tiles = n < 32 ? 32 : 10;
  double (*a)[tiles][n * n] = allocate(tiles * sizeof *a);
  for (int r = 0; r < tiles * n; r++)
    for (int c = 0; c <= r; c++)
      a[r / n][c / n][r % n * n + c % n] = c + 1;
  double start = now();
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
  double seconds = now() - start;
  for (int r = 0; r < tiles * n; r++)
    for (int c = 0; c <= r; c++)
      CHECK_EQUAL(a[r / n][c / n][r % n * n + c % n], 1);
  free(a);
  return seconds;
}
AT_TWO_GRAINS(cholesky, 8, 64)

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

static double merge_sort(int cutoff) {
  enum { LENGTH = 1 << 18 };
  static int values[LENGTH], sorted[LENGTH];
  for (int i = 0; i < LENGTH; i++)
    values[i] = i;
  for (int i = 1; i < LENGTH; i++) {
    int other = (child_of(i, 0, 3) >> 32) % (i + 1);
    values[i] = values[other];
    values[other] = i;
  }
  memcpy(sorted, values, sizeof values);
  double start = now();
#pragma omp parallel
#pragma omp single
  sort_with_tasks(values, sorted, LENGTH, cutoff);
  double seconds = now() - start;
  for (int i = 0; i < LENGTH; i++)
    CHECK_EQUAL(sorted[i], i);
  return seconds;
}
AT_TWO_GRAINS(merge_sort, 8, 4096)

// A node has four children or none, so that subtrees only just die out and differ hugely in size.
enum { CHILDREN = 4 };
static int has_children(uint64_t node) { return (node >> 32) % 1000 < 240; }

static long count_serially(uint64_t node, int rounds) {
  long count = 1;
  for (int i = 0; i < CHILDREN && has_children(node); i++)
    count += count_serially(child_of(node, i, rounds), rounds);
  return count;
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

static double tree_search(int rounds) {
  int first_children = rounds < 1000 ? 2000 : 100;
  long got = 0, want = 1;
  for (int i = 0; i < first_children; i++)
    want += count_serially(child_of(0, i, rounds), rounds);
  double start = now();
#pragma omp parallel
#pragma omp single
  got = count_with_tasks(0, first_children, rounds);
  double seconds = now() - start;
  CHECK_EQUAL(got, want);
  return seconds;
}
AT_TWO_GRAINS(tree_search, 40, 8000)

AT_TWO_GRAINS(conjugate_gradient, FINE_SIDE, COARSE_SIDE)

ROWS(MEASURED(cholesky_fine), MEASURED(cholesky_coarse), MEASURED(merge_sort_fine),
     MEASURED(merge_sort_coarse), MEASURED(tree_search_fine), MEASURED(tree_search_coarse),
     MEASURED(conjugate_gradient_fine), MEASURED(conjugate_gradient_coarse))
