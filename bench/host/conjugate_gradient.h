// The one program that the floor runs too.
#ifndef TOMTE_BENCH_CONJUGATE_GRADIENT_H
#define TOMTE_BENCH_CONJUGATE_GRADIENT_H

enum { FINE_SIDE = 32, COARSE_SIDE = 512 };

// The seconds of one solve on a square grid.
double conjugate_gradient(int side);

#endif
