#include "conjugate_gradient.h"

#include "bench.h"
#include "programs.h"

#include <math.h>

// Solves for a vector of ones.
double conjugate_gradient(int side) {
  int solves = side < 100 ? 100 : 1;
  double (*vectors)[side + 2][side + 2] = allocate(4 * sizeof *vectors);
  solve_in_parallel(vectors[0][0], side);
  double start = now();
  for (int i = 0; i < solves; i++)
    solve_in_parallel(vectors[0][0], side);
  double seconds = (now() - start) / solves;
  for (int i = 1; i <= side; i++)
    for (int j = 1; j <= side; j++)
      CHECK(fabs(vectors[0][i][j] - 1) < 1e-5);
  free(vectors);
  return seconds;
}
