// Whole programs, each at a fine and a coarse grain. Set-up and checks are outside the times.
#include "programs.h"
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
  factor_in_parallel(a[0][0], tiles, n);
  double seconds = now() - start;
  for (int r = 0; r < tiles * n; r++)
    for (int c = 0; c <= r; c++)
      CHECK_EQUAL(a[r / n][c / n][r % n * n + c % n], 1);
  free(a);
  return seconds;
}
AT_TWO_GRAINS(cholesky, 8, 64)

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
  sort_in_parallel(values, sorted, LENGTH, cutoff);
  double seconds = now() - start;
  for (int i = 0; i < LENGTH; i++)
    CHECK_EQUAL(sorted[i], i);
  return seconds;
}
AT_TWO_GRAINS(merge_sort, 8, 4096)

static long count_serially(uint64_t node, int rounds) {
  long count = 1;
  for (int i = 0; i < CHILDREN && has_children(node); i++)
    count += count_serially(child_of(node, i, rounds), rounds);
  return count;
}

static double tree_search(int rounds) {
  int first_children = rounds < 1000 ? 2000 : 100;
  long want = 1;
  for (int i = 0; i < first_children; i++)
    want += count_serially(child_of(0, i, rounds), rounds);
  double start = now();
  long got = count_in_parallel(first_children, rounds);
  double seconds = now() - start;
  CHECK_EQUAL(got, want);
  return seconds;
}
AT_TWO_GRAINS(tree_search, 40, 8000)

AT_TWO_GRAINS(conjugate_gradient, FINE_SIDE, COARSE_SIDE)

ROWS(MEASURED(cholesky_fine), MEASURED(cholesky_coarse), MEASURED(merge_sort_fine),
     MEASURED(merge_sort_coarse), MEASURED(tree_search_fine), MEASURED(tree_search_coarse),
     MEASURED(conjugate_gradient_fine), MEASURED(conjugate_gradient_coarse))
