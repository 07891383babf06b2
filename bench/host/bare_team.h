// A thread on each CPU that spins on plain flags, with no OpenMP runtime.
#ifndef TOMTE_BENCH_BARE_TEAM_H
#define TOMTE_BENCH_BARE_TEAM_H

#include <sched.h>
#include <stdatomic.h>

typedef struct {
  _Alignas(128) atomic_long value;
} flag;

// A run starts with the flags at 0.
extern flag go, arrived[CPU_SETSIZE];
extern int members;
extern long repetitions;

static inline void wait_for(flag *f, long value) {
  while (atomic_load_explicit(&f->value, memory_order_acquire) < value)
    __builtin_ia32_pause();
}

static inline void publish(flag *f, long value) {
  atomic_store_explicit(&f->value, value, memory_order_release);
}

void run_team(void (*member_body)(int member), long count);

#endif
