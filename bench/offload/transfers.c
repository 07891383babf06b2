// Transfers as programs write them: many small updates, a deep copy, a column, a few MiB.
#include "transfers.h"

static long rounds;
static double *edges[SIDES], *halos[SIDES];

static void advance_edges(void) {
  double *e0 = edges[0], *e1 = edges[1], *e2 = edges[2], *e3 = edges[3];
  const double *h0 = halos[0], *h1 = halos[1], *h2 = halos[2], *h3 = halos[3];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < EDGE; i++)
    e0[i] = h0[i] + 1, e1[i] = h1[i] + 1, e2[i] = h2[i] + 1, e3[i] = h3[i] + 1;
}

static void halo_steps(long count) {
  for (long step = 0; step < count; step++, rounds++) {
    exchange(halos, edges);
    for (int side = 0; side < SIDES; side++) {
      const double *halo = halos[side];
#pragma omp target update to(halo[0 : EDGE])
    }
    advance_edges();
    for (int side = 0; side < SIDES; side++) {
      double *edge = edges[side];
#pragma omp target update from(edge[0 : EDGE])
    }
  }
}

static double halo_step(void) {
  for (int side = 0; side < SIDES; side++) {
    double *edge = edges[side] = allocate(EDGE * sizeof *edge);
    double *halo = halos[side] = allocate(EDGE * sizeof *halo);
#pragma omp target enter data map(to : edge[0 : EDGE])
#pragma omp target enter data map(to : halo[0 : EDGE])
  }
  rounds = 0;
  double seconds = seconds_per_repetition(halo_steps);
  for (int side = 0; side < SIDES; side++) {
    double *edge = edges[side], *halo = halos[side];
    check_all_equal(edge, EDGE, rounds);
#pragma omp target exit data map(release : edge[0 : EDGE], halo[0 : EDGE])
    free(edge);
    free(halo);
  }
  return seconds;
}

static double (*grid)[GRID];

static void column_steps(long count) {
  double (*cells)[GRID] = grid;
  for (long step = 0; step < count; step++, rounds++) {
#pragma omp target update to(cells[0 : GRID][0 : 1])
#pragma omp target teams distribute parallel for
    for (int j = 0; j < GRID; j++)
      cells[j][1] = cells[j][0] + 1;
#pragma omp target update from(cells[0 : GRID][1 : 1])
    for (int j = 0; j < GRID; j++)
      cells[j][0] = cells[j][1];
  }
}

static double halo_column(void) {
  double (*cells)[GRID] = grid = allocate(GRID * sizeof *grid);
  double seconds;
  rounds = 0;
#pragma omp target data map(alloc : cells[0 : GRID])
  seconds = seconds_per_repetition(column_steps);
  for (int j = 0; j < GRID; j++)
    CHECK_EQUAL(cells[j][1], rounds);
  free(cells);
  return seconds;
}

static sized_row *structures;

static void deep_copies(long count) {
  sized_row *rows = structures;
  for (long trip = 0; trip < count; trip++, rounds++) {
#pragma omp target teams distribute parallel for map(rows[0 : STRUCTURES])
    for (int i = 0; i < STRUCTURES * STRUCTURE_LENGTH; i++)
      rows[i / STRUCTURE_LENGTH].values[i % STRUCTURE_LENGTH] += 1;
  }
}

static double deep_copy(void) {
  structures = make_structures();
  rounds = 0;
  double seconds = seconds_per_repetition(deep_copies);
  check_and_free_structures(structures, rounds);
  return seconds;
}

static double *medium;

static void medium_trips(long count) {
  double *values = medium;
  for (long trip = 0; trip < count; trip++, rounds++) {
#pragma omp target teams distribute parallel for map(values[0 : MEDIUM])
    for (int i = 0; i < MEDIUM; i++)
      values[i] += 1;
  }
}

static double round_trip_4m(void) {
  medium = allocate(MEDIUM * sizeof *medium);
  rounds = 0;
  double seconds = seconds_per_repetition(medium_trips);
  check_all_equal(medium, MEDIUM, rounds);
  free(medium);
  return seconds;
}

ROWS(MEASURED(halo_step), MEASURED(halo_column), MEASURED(deep_copy), MEASURED(round_trip_4m))
