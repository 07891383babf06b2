// A simulation's time loop as most programs write it: blocking regions on resident data.
#include "time_loop.h"

static double *cells, *fluxes, *next_cells, wanted_norm;
static long steps;

static void take_step(double *u, double *flux, double *next, double source) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < CELLS; i++)
    flux[i] = u[(i + 1) % CELLS] - u[i];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < CELLS; i++)
    next[i] = u[i] + flux[i];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < CELLS; i++)
    u[i] = next[i] + source;
}

static double norm_of(const double *u) {
  double norm = 0;
#pragma omp target teams distribute parallel for reduction(+ : norm)
  for (int i = 0; i < CELLS; i++)
    norm += u[i] * u[i];
  return norm;
}

static void simulate(long norms) {
  for (long i = 0; i < norms; i++) {
    for (int step = 0; step < STEPS_PER_NORM; step++)
      take_step(cells, fluxes, next_cells, source_at(steps++));
    CHECK_EQUAL(norm_of(cells), wanted_norm);
  }
}

static double time_loop(void) {
  double *all = cells = allocate(3 * CELLS * sizeof *all), seconds;
  fluxes = cells + CELLS, next_cells = fluxes + CELLS;
  for (long i = 0; i < CELLS; i++)
    cells[i] = x_at(i);
  steps = 0, wanted_norm = first_norm();
#pragma omp target data map(all[0 : 3 * CELLS])
  seconds = seconds_per_repetition(simulate);
  check_cells(cells, steps);
  free(all);
  return seconds / STEPS_PER_NORM;
}

ROWS(MEASURED(time_loop))
