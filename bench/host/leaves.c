#include "leaves.h"

#include <math.h>

static double dot(const double *a, const double *b, int length) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < length; i++)
    sum += a[i] * b[i];
  return sum;
}

static void solve_row(const double *diagonal, double *values, int length, int n) {
  for (int c = 0; c < length; c++)
    values[c] = (values[c] - dot(values, diagonal + c * n, c)) / diagonal[c * n + c];
}

void tile_factor(double *diagonal, int n) {
  for (int r = 0; r < n; r++) {
    double *values = diagonal + r * n;
    solve_row(diagonal, values, r, n);
    values[r] = sqrt(values[r] - dot(values, values, r));
  }
}

void tile_solve(const double *diagonal, double *tile, int n) {
  for (int r = 0; r < n; r++)
    solve_row(diagonal, tile + r * n, n, n);
}

void tile_subtract_product(const double *a, const double *b, double *tile, int n) {
  for (int r = 0; r < n; r++)
    for (int c = 0; c < n; c++)
      tile[r * n + c] -= dot(a + r * n, b + c * n, n);
}

void merge_runs(const int *from, int middle, int length, int *to) {
  int low = 0, high = middle;
  while (low < middle && high < length) {
    int take_high = from[high] < from[low];
    *to++ = take_high ? from[high] : from[low];
    high += take_high;
    low += !take_high;
  }
  while (low < middle)
    *to++ = from[low++];
  while (high < length)
    *to++ = from[high++];
}

void sort_serially(int *values, int *sorted, int length) {
  if (length < 2)
    return;
  int middle = length / 2;
  sort_serially(sorted, values, middle);
  sort_serially(sorted + middle, values + middle, length - middle);
  merge_runs(values, middle, length, sorted);
}

uint64_t child_of(uint64_t node, int index, int rounds) {
  node += index + 1;
  for (int i = 0; i < rounds; i++)
    node = (node ^ node >> 29) * 0x9e3779b97f4a7c15 + 1;
  return node;
}

void work_for(double seconds) {
  static const double ROUNDS_PER_SECOND = 500e6; // six dependent cycles each, at 3 GHz
  volatile uint64_t kept = child_of(0, 0, seconds * ROUNDS_PER_SECOND);
  (void)kept;
}

double row_start(int is_edge, double *x, double *r, double *p, int side) {
  for (int i = 0; i < side; i++) {
    x[i] = 0;
    r[i] = p[i] = 1 + is_edge + (i == 0) + (i == side - 1);
  }
  return dot(r, r, side);
}

double row_apply(const double *p, double *q, int side) {
#pragma omp simd
  for (int i = 0; i < side; i++)
    q[i] = 5 * p[i] - p[i - 1] - p[i + 1] - p[i - side - 2] - p[i + side + 2];
  return dot(p, q, side);
}

double row_advance(double step, const double *p, const double *q, double *x, double *r, int side) {
#pragma omp simd
  for (int i = 0; i < side; i++) {
    x[i] += step * p[i];
    r[i] -= step * q[i];
  }
  return dot(r, r, side);
}

void row_turn(double turn, const double *r, double *p, int side) {
#pragma omp simd
  for (int i = 0; i < side; i++)
    p[i] = r[i] + turn * p[i];
}
