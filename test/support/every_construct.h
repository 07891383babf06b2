// Goes through each kind of construct and routine, and calls `after` following each, on every
// thread that takes part.
#ifndef TOMTE_TEST_EVERY_CONSTRUCT_H
#define TOMTE_TEST_EVERY_CONSTRUCT_H

#include "team_sizes.h"

// Every query that a signal handler or an allocator may make.
static inline void check_queries(void) {
  omp_sched_t kind;
  int chunk;
  omp_get_schedule(&kind, &chunk);
  CHECK(kind != 0 && omp_get_thread_num() >= 0 && omp_get_num_threads() >= 1);
  CHECK(omp_get_max_threads() >= 1 && omp_get_thread_limit() >= 1 && omp_get_num_procs() >= 1);
  CHECK(omp_get_level() >= 0 && omp_get_active_level() >= 0 && omp_get_max_active_levels() >= 1);
  CHECK(omp_get_team_size(0) != 0 && omp_get_ancestor_thread_num(0) <= 0);
  CHECK(omp_get_num_teams() >= 1 && omp_get_team_num() >= 0 && omp_get_place_num() >= -1);
  CHECK(omp_get_num_devices() == 0 && omp_is_initial_device() && omp_get_default_device() >= -1);
  CHECK(!omp_get_dynamic() && !omp_in_final() && !omp_get_cancellation() && omp_get_wtime() > 0);
}

static inline void use_locks(void (*after)(void), omp_lock_t *lock, omp_nest_lock_t *nest_lock) {
#pragma omp critical
  sched_yield();
  after();
#pragma omp critical(named)
  sched_yield();
  after();
  omp_set_lock(lock);
  omp_set_nest_lock(nest_lock);
  sched_yield();
  omp_unset_nest_lock(nest_lock);
  omp_unset_lock(lock);
  after();
}

static inline void use_tasks(void (*after)(void), int length) {
  int sum = 0, row[length];
  for (int i = 0; i < length; i++)
    row[i] = 0;
  for (int i = 0; i < 600; i++) {
#pragma omp task depend(inout : sum) shared(sum)
    sum++;
  }
  after();
#pragma omp taskyield
#pragma omp taskwait
  after();
#pragma omp taskloop reduction(+ : sum)
  for (int i = 0; i < 8; i++)
    sum++;
  after();
#pragma omp taskgroup task_reduction(+ : row)
  {
#pragma omp task in_reduction(+ : row)
    row[1]++;
  }
  after();
#pragma omp target map(sum) nowait
  sum++;
#pragma omp taskwait
  after();
  CHECK(sum == 609 && row[1] == 1);
}

static inline void use_every_construct(void (*after)(void), int size) {
  omp_lock_t lock;
  omp_nest_lock_t nest_lock;
  int sum = 0;
  omp_init_lock(&lock);
  omp_init_nest_lock(&nest_lock);
  omp_set_max_active_levels(2);
  after();
#pragma omp parallel num_threads(size)
  {
    after();
    check_queries();
    use_locks(after, &lock, &nest_lock);
#pragma omp for schedule(dynamic) reduction(+ : sum)
    for (int i = 0; i < 100; i++)
      sum++;
    after();
#pragma omp for ordered schedule(guided)
    for (int i = 0; i < 20; i++) {
#pragma omp ordered
      sum++;
    }
#pragma omp for ordered(1)
    for (int i = 0; i < 20; i++) {
#pragma omp ordered depend(sink : i - 1)
      sum++;
#pragma omp ordered depend(source)
    }
    after();
    int copied = 0;
#pragma omp single copyprivate(copied)
    copied = 4;
    use_tasks(after, copied);
#pragma omp parallel num_threads(2)
    after();
  }
  after();
#pragma omp teams num_teams(3) reduction(+ : sum)
  sum += omp_get_team_num() == 0;
  omp_destroy_lock(&lock);
  omp_destroy_nest_lock(&nest_lock);
  after();
  CHECK_EQUAL(sum, 141);
}

#endif
