// Another process that wants one of the CPUs.
#ifndef TOMTE_BENCH_NEIGHBOUR_H
#define TOMTE_BENCH_NEIGHBOUR_H

// Of child_of, between the barriers that are measured beside it.
enum { ROUNDS_PER_STEP = 1000 };

void keep_to_cpu(int cpu);
double beside_busy_process(double (*measure)(void));

#endif
