// The parallel parts of the whole programs. OpenMP, oneTBB and Taskflow each have a version, and
// all versions have the same tasks, dependences and loops.
#ifndef TOMTE_BENCH_PROGRAMS_H
#define TOMTE_BENCH_PROGRAMS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Cholesky's factorisation of `tiles` by `tiles` tiles, each of `n` by `n` numbers.
void factor_in_parallel(double *matrix, int tiles, int n);

// `values` and `sorted` start equal. `values` is overwritten.
void sort_in_parallel(int *values, int *sorted, int length, int cutoff);

// A node has four children or none, so that subtrees only just die out and differ hugely in size.
enum { CHILDREN = 4 };
static inline int has_children(uint64_t node) { return (node >> 32) % 1000 < 240; }
// The nodes of the tree whose root is 0.
long count_in_parallel(int root_children, int rounds);

// Conjugate gradients. `grids` has x, r, p and q, each a square of `side` with a border of zeros.
enum { SOLVER_ITERATIONS = 24 };
void solve_in_parallel(double *grids, int side);

#ifdef __cplusplus
}
#endif
#endif
