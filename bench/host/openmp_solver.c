// Conjugate gradients with a parallel region for each loop, as such codes are written.
#include "leaves.h"
#include "programs.h"

void solve_in_parallel(double *grids, int side) {
  double (*vectors)[side + 2][side + 2] = (void *)grids;
  double (*x)[side + 2] = vectors[0], (*r)[side + 2] = vectors[1];
  double (*p)[side + 2] = vectors[2], (*q)[side + 2] = vectors[3], residual = 0;
#pragma omp parallel for reduction(+ : residual)
  for (int i = 1; i <= side; i++)
    residual += row_start(i == 1 || i == side, x[i] + 1, r[i] + 1, p[i] + 1, side);
  for (int iteration = 0; iteration < SOLVER_ITERATIONS; iteration++) {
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
