// Task reductions whose tasks meet threads that have no number in the team: free agents and hidden
// helpers. This file is compiled by both compilers, and clang's half calls gcc's.
// REQUIRES: clang
// UNSUPPORTED: sanitizer
// RUN: %gcc -c %s -o %t.gcc.o
// RUN: %compile -fopenmp-version=60 %t.gcc.o
// RUN: env OMP_NUM_THREADS=4 OMP_THREADS_RESERVE='free_agent(2)' %run
// RUN: env OMP_NUM_THREADS=4 not %run target 2>&1 | FileCheck %s
// CHECK: in_reduction: a free agent cannot
#include "team_sizes.h"

void add_undeferred(long *sum);
void reduce_around(void (*body)(long *sum), long want);
void reduce_in_every_way(void);
void reduce_in_target(void);

#ifndef __clang__
void add_undeferred(long *sum) {
  int done = 0;
#pragma omp task shared(done) depend(out : done)
  done++;
#pragma omp task if (0) in_reduction(+ : sum[0]) shared(done) depend(inout : done)
  sum[0] += ++done;
  CHECK_EQUAL(done, 2);
}

void reduce_around(void (*body)(long *sum), long want) {
  long sum[1] = {0};
#pragma omp taskgroup task_reduction(+ : sum[0])
  body(sum);
  CHECK_EQUAL(sum[0], want);
}

void reduce_in_every_way(void) {
  reduce_around(add_undeferred, 2);
  for (int deferred = 0; deferred < 2; deferred++) {
    long sum = 0;
#pragma omp taskloop reduction(+ : sum) if (deferred)
    for (int i = 1; i <= 100; i++)
      sum += i;
    CHECK_EQUAL(sum, 5050);
  }
}

void reduce_in_target(void) {
  long sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp target in_reduction(+ : sum)
  sum++;
  CHECK_EQUAL(sum, 1);
}
#else
static void on_an_agent(void (*body)(long *sum), long *sum, int is_final) {
  int started = 0;
#pragma omp task threadset(omp_pool) shared(started) final(is_final)
  {
    CHECK(omp_is_free_agent());
    count_up(&started);
    body(sum);
  }
  AWAIT(&started, 1);
#pragma omp taskwait
}

static void every_way(long *unused) { reduce_in_every_way(); }
static void in_target(long *unused) { reduce_in_target(); }
static void add_on_an_agent(long *sum) { on_an_agent(add_undeferred, sum, 0); }

static void gcc_tasks_on_agents(void) {
  on_an_agent(every_way, NULL, 0);
  on_an_agent(every_way, NULL, 1);
  reduce_around(add_on_an_agent, 2);
}

// Clang's target task asks for a copy, and then uses the original.
void *__kmpc_task_reduction_get_th_data(int gtid, void *group, void *item);

static void helper_has_its_own_copy(void) {
  long sum = 0;
  void *copies[2] = {0}, **helpers = &copies[1], *original = &sum;
#pragma omp taskgroup task_reduction(+ : sum)
  {
    copies[0] = __kmpc_task_reduction_get_th_data(0, NULL, original);
#pragma omp target nowait in_reduction(+ : sum) is_device_ptr(helpers, original)
    {
      *helpers = __kmpc_task_reduction_get_th_data(0, NULL, original);
      sum++;
      reduce_in_every_way();
    }
  }
  CHECK(sum == 1 && copies[1] && copies[0] != copies[1]);
}

int main(int argc, char **argv) {
  if (argc > 1)
    on_an_agent(in_target, NULL, 0);
  helper_has_its_own_copy();
  gcc_tasks_on_agents();
  int finished = 0;
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 0) {
    gcc_tasks_on_agents();
    count_up(&finished);
  } else {
    AWAIT(&finished, 1); // not in the barrier, where it could take an agent's task
  }
}
#endif
