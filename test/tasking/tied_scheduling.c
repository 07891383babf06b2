// A thread with a suspended tied task starts only that task's descendants. Programs rely on it
// whenever they wait for tasks while holding a lock.
// RUN: %compile
// RUN: %run
// RUN: env OMP_MAX_TASK_PRIORITY=3 %run
#include "team_sizes.h"

typedef struct ancestry {
  const struct ancestry *parent;
} ancestry;

static _Thread_local const ancestry *innermost;

static void grow(const ancestry *parent, int depth, unsigned seed, int *nodes) {
  const ancestry self = {parent}, *suspended = innermost, *ancestor = parent;
  while (ancestor && ancestor != suspended)
    ancestor = ancestor->parent;
  CHECK(ancestor == suspended);
  innermost = &self;
  int thread = omp_get_thread_num();
  count_up(nodes);
#pragma omp taskgroup
  {
    for (int i = 0; i < 3 && depth; i++) {
      unsigned choice = next_random(&seed);
#pragma omp task shared(self) priority(choice % 4) depend(in : depth)
      grow(&self, depth - 1, choice, nodes);
      if (choice % 3 == 0) {
#pragma omp taskyield
      } else if (choice % 7 == 1) {
#pragma omp taskwait
      } else if (choice % 31 == 2) {
        sched_yield();
      }
    }
  }
  CHECK_EQUAL(omp_get_thread_num(), thread);
  innermost = suspended;
}

static void only_descendants_start(int size) {
  int nodes = 0;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 12; i++) {
#pragma omp task
    grow(NULL, 5, i + size, &nodes);
  }
  CHECK_EQUAL(nodes, 12 * 364);
}

static void waiting_inside_critical_section(int size) {
  int total = 0;
#pragma omp parallel
  for (int i = 0; i < 300 / size; i++) {
#pragma omp task
#pragma omp critical
    {
      int parts = 0;
      for (int part = 0; part < 3; part++) {
#pragma omp task shared(parts)
        count_up(&parts);
#pragma omp taskyield
      }
#pragma omp taskwait
      total += parts;
    }
  }
  CHECK_EQUAL(total, 300 / size * size * 3);
}

static void yielding_until_lock_is_free(int size) {
  int total = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 200 + size; i++) {
#pragma omp task
    {
      while (!omp_test_lock(&lock)) {
#pragma omp taskyield
        sched_yield();
      }
      total++;
#pragma omp taskyield
      omp_unset_lock(&lock);
    }
  }
  omp_destroy_lock(&lock);
  CHECK_EQUAL(total, 200 + size);
}

int main(void) {
  AT_TEAM_SIZES(only_descendants_start, waiting_inside_critical_section,
                yielding_until_lock_is_free);
}
