// ThreadSanitizer reports a program's races, and nothing that OpenMP has put in order.
// UNSUPPORTED: sanitizer, emulated, gcc
// DEFINE: %{detect} = env TSAN_OPTIONS=ignore_noninstrumented_modules=1
// RUN: %compile -O0 -fsanitize=thread
// RUN: %{detect} %run ordered
// RUN: %{detect} not %run racy 2>&1 | FileCheck %s

#include "cases.h"
#include "check.h"

#include <omp.h>
#include <sched.h>
#include <stdbool.h>

static int value, slots[2];

static void ordered(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
  value = 1;
#pragma omp parallel num_threads(2)
  {
    slots[omp_get_thread_num()] = value;
#pragma omp barrier
#pragma omp critical
    value += slots[0] + slots[1];
#pragma omp barrier
    omp_set_lock(&lock);
    value++;
    omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 4; i++)
#pragma omp ordered
      value++;
#pragma omp single
    {
      for (int i = 0; i < 20; i++) {
#pragma omp task depend(inout : value)
        value++;
      }
#pragma omp taskwait
      value++;
#pragma omp taskgroup
#pragma omp task
      value++;
      value++;
    }
  }
  CHECK_EQUAL(value, 34);
}

// Neither task depends on the other. They take turns, since the detector may miss a dead heat.
static void racy(void) {
  int turn = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < 2; i++)
#pragma omp task shared(turn)
  {
    bool is_first = __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED) == 0;
    while (__atomic_load_n(&turn, __ATOMIC_RELAXED) < (is_first ? 2 : 3))
      sched_yield();
    // CHECK: ThreadSanitizer: data race
    // CHECK: races.c:[[# @LINE + 1]]
    value++;
    __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED);
  }
}

MAIN_OF_CASES(CASE(ordered), CASE(racy))
