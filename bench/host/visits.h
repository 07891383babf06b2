// Counts how often a body ran, on a cache line for each thread, so that counting costs no traffic.
#ifndef TOMTE_BENCH_VISITS_H
#define TOMTE_BENCH_VISITS_H

extern _Thread_local long *own_visits;
long *claim_visit_counter(void);

static inline void visit(void) { ++*(own_visits ? own_visits : claim_visit_counter()); }

// Checks the visits since the last call. No other thread may be visiting.
void expect_visits(long want);

#endif
