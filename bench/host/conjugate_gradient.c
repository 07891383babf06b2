#include "conjugate_gradient.h"

#include "bench.h"
#include "leaves.h"

#include <math.h>

// Solves for a vector of ones, with a parallel region for each loop, as such codes are written.
static void solve(int side, double (*vectors)[side + 2][side + 2]) {
  enum { ITERATIONS = 24 };
  double (*x)[side + 2] = vectors[0], (*r)[side + 2] = vectors[1];
  double (*p)[side + 2] = vectors[2], (*q)[side + 2] = vectors[3], residual = 0;
#pragma omp parallel for reduction(+ : residual)
  for (int i = 1; i <= side; i++)
    residual += row_start(i == 1 || i == side, x[i] + 1, r[i] + 1, p[i] + 1, side);
  for (int iteration = 0; iteration < ITERATIONS; iteration++) {
    double curvature = 0, previous = residual;
#pragma omp parallel for reduction(+ : curvature)
    for (int i = 1; i <= side; i++)
      curvature += row_apply(p[i] + 1, q[i] + 1, side);
    residual = 0;
#pragma omp parallel for reduction(+ : residual)
    for (int i = 1; i <= side; i++)
      residual += row_advance(previous / curvature, p[i] + 1, q[i] + 1, x[i] + 1, r[i] + 1, side);
#pragma omp parallel for
    for (int i = 1; i <= side; i++)
      row_turn(residual / previous, r[i] + 1, p[i] + 1, side);
  }
}

double conjugate_gradient(int side) {
  int solves = side < 100 ? 100 : 1;
  double (*vectors)[side + 2][side + 2] = allocate(4 * sizeof *vectors);
  solve(side, vectors);
  double start = now();
  for (int i = 0; i < solves; i++)
    solve(side, vectors);
  double seconds = (now() - start) / solves;
  for (int i = 1; i <= side; i++)
    for (int j = 1; j <= side; j++)
      CHECK(fabs(vectors[0][i][j] - 1) < 1e-5);
  free(vectors);
  return seconds;
}
