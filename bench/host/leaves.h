// The arithmetic of the whole programs. One compiler builds it for all of them, so that a ratio
// compares runtimes and not code generators.
#ifndef TOMTE_BENCH_LEAVES_H
#define TOMTE_BENCH_LEAVES_H

#include <stdint.h>

// Square tiles of `n` rows, for the lower Cholesky factor.
void tile_factor(double *diagonal, int n);
void tile_solve(const double *diagonal, double *tile, int n);
void tile_subtract_product(const double *a, const double *b, double *tile, int n);

void merge_runs(const int *from, int middle, int length, int *to);
// `values` and `sorted` start equal. `values` is overwritten.
void sort_serially(int *values, int *sorted, int length);

// A node of a random tree is its hash. Each round of hashing takes a few nanoseconds.
uint64_t child_of(uint64_t node, int index, int rounds);
// Uses a CPU for about this long. Unlike compute_for, it makes no progress while off the CPU.
void work_for(double seconds);

// Rows of the five-point Laplacian plus the identity, on a grid with a border of zeros.
double row_start(int is_edge, double *x, double *r, double *p, int side);
double row_apply(const double *p, double *q, int side);
double row_advance(double step, const double *p, const double *q, double *x, double *r, int side);
void row_turn(double turn, const double *r, double *p, int side);

#endif
