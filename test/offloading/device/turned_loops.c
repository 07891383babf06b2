// Collapsed loops that walk their arrays across the rows get their threads renumbered. Each
// iteration still runs once, whatever the bounds and the grid.
// REQUIRES: gpu
// RUN: %compile -O3 -Wl,--save-temps
// RUN: %if nvptx %{ awk '/\.entry/ { gsub(/.*offloading_[0-9a-f]*_[0-9a-f]*_|_l[0-9]*\(/, ""); name = $0 } /\.reg .*tomte_row_length/ { print name }' *.s \
// RUN:   | sort | xargs | grep -x 'constant_bounds in_three_dimensions power_of_two run_time_bounds with_own_numbers with_reduction' %}
// RUN: %run
#include "check.h"

#include <omp.h>

enum { MOST = 1 << 21, ROWS = 333, COLUMNS = 77, POWER = 256 };
static int cells[MOST];
static int *const all = cells;

static void expect_once(long count) {
  for (long i = 0; i < MOST; i++) {
    CHECK_EQUAL(cells[i], i < count);
    cells[i] = 0;
  }
}

static void constant_bounds(int *out) {
#pragma omp target teams distribute parallel for collapse(2) map(out[ : MOST])
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      out[i + j * ROWS]++;
}

static void power_of_two(int *out) {
#pragma omp target teams distribute parallel for collapse(2) map(out[ : MOST])
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < POWER; j++)
      out[i + j * ROWS]++;
}

static void run_time_bounds(int *out, int rows, int columns, int teams) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(teams) map(out[ : MOST])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      out[i + j * rows]++;
}

static void in_three_dimensions(int *out, int nx, int ny, int nz) {
#pragma omp target teams distribute parallel for collapse(3) map(out[ : MOST])
  for (int x = 0; x < nx; x++)
    for (int y = 0; y < ny; y++)
      for (int z = 0; z < nz; z++)
        out[x + nx * (y + ny * z)]++;
}

static void with_reduction(int *out, int rows, int columns, int teams) {
  long sum = 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(teams) reduction(+ : sum)   \
    map(out[ : MOST])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      sum += ++out[i + j * rows];
  CHECK_EQUAL(sum, (long)rows * columns);
}

// A thread answers with the numbers that go with its iteration.
static void with_own_numbers(int *out, int rows, int columns) {
#pragma omp target teams distribute parallel for collapse(2) map(out[ : MOST])                     \
    dist_schedule(static, 500) schedule(static, 1)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      int iteration = i * columns + j;
      out[i + j * rows] += iteration / 500 % omp_get_num_teams() == omp_get_team_num() &&
                           iteration % 500 % omp_get_num_threads() == omp_get_thread_num();
    }
}

// These keep their order.

// It needs state for each team, which must not remain in the other kernels.
static void with_last(int *out, int rows, int columns) {
  int last = -1;
#pragma omp target teams distribute parallel for collapse(2) lastprivate(last)                     \
    map(out[ : MOST], last)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      last = i * columns + j + out[i + j * rows]++;
  CHECK_EQUAL(last, rows * columns - 1);
}

static void along_rows(int *out, int rows, int columns) {
#pragma omp target teams distribute parallel for collapse(2) map(out[ : MOST])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      out[i * columns + j]++;
}

static void transposing(int *out, int rows, int columns) {
  static const int zeros[MOST];
  const int *in = zeros;
#pragma omp target teams distribute parallel for collapse(2) map(out[ : MOST]) map(to : in[ : MOST])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      out[i + j * rows] = in[i * columns + j] + 1;
}

static void reduction_by_thread_number(int *out, int rows, int columns) {
  int misplaced = 0;
#pragma omp target teams distribute parallel for collapse(2) schedule(static, 1) thread_limit(64)  \
    reduction(+ : misplaced) map(out[ : MOST])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      out[i + j * rows]++;
      misplaced += (i * columns + j) % omp_get_num_threads() != omp_get_thread_num();
    }
  CHECK_EQUAL(misplaced, 0);
}

int main(void) {
  constant_bounds(all);
  expect_once((long)ROWS * COLUMNS);
  power_of_two(all);
  expect_once((long)ROWS * POWER);
  in_three_dimensions(all, 67, 31, 129);
  expect_once(67L * 31 * 129);
  run_time_bounds(all, 5, 0, 3);
  expect_once(0);
  // Rows that are shorter and longer than the league.
  static const int shapes[][2] = {{1, 1}, {1000, 1}, {3, 600000}, {600000, 3}, {1447, 1447}};
  for (int shape = 0; shape < 5; shape++) {
    int rows = shapes[shape][0], columns = shapes[shape][1];
    for (int teams = 1; teams < 100000; teams *= 37) {
      run_time_bounds(all, rows, columns, teams);
      expect_once((long)rows * columns);
      with_reduction(all, rows, columns, teams);
      expect_once((long)rows * columns);
    }
    void (*const others[])(int *, int, int) = {with_own_numbers, with_last, along_rows, transposing,
                                               reduction_by_thread_number};
    for (int index = 0; index < 5; index++) {
      others[index](all, rows, columns);
      expect_once((long)rows * columns);
    }
  }
  return 0;
}
