// Locks exclude, nest, and stay inside the compiler's own types.
// RUN: %compile
// RUN: %run
#include "check.h"
#include <omp.h>

enum { THREADS = 4, ROUNDS = 5000, GUARD = 0x5a5a5a5a };

// Each thread holds many at once, and unsets them in the order of setting.
static void hold_many_nest_locks(void) {
  enum { LOCKS = 300 };
  static omp_nest_lock_t locks[THREADS][LOCKS];
#pragma omp parallel num_threads(THREADS)
  for (int round = 0; round < 2; round++) {
    omp_nest_lock_t *own = locks[omp_get_thread_num()];
    for (int i = 0; i < LOCKS; i++) {
      omp_init_nest_lock(&own[i]);
      omp_set_nest_lock(&own[i]);
    }
#pragma omp barrier
    for (int i = 0; i < LOCKS; i++)
      CHECK_EQUAL(omp_test_nest_lock(&locks[0][i]), own == locks[0] ? 2 : 0);
#pragma omp barrier
    for (int i = 0; i < LOCKS; i++) {
      if (own == locks[0])
        omp_unset_nest_lock(&own[i]);
      omp_unset_nest_lock(&own[i]);
      omp_destroy_nest_lock(&own[i]);
    }
  }
}

// A thread that holds a lock runs no task as it creates it, nor at gcc's taskyield.
static void destroyed_locks_are_not_held(void) {
  omp_lock_t simple;
  omp_nest_lock_t nest;
  omp_init_lock(&simple);
  omp_init_nest_lock(&nest);
  omp_set_lock(&simple);
  omp_set_nest_lock(&nest);
  omp_set_nest_lock(&nest);
  omp_destroy_lock(&simple);
  omp_destroy_nest_lock(&nest);
  static int has_run;
#pragma omp task
  has_run = 1;
#ifndef __clang__
#pragma omp taskyield
#endif
  CHECK(has_run);
}

int main(void) {
#pragma omp parallel num_threads(1)
  destroyed_locks_are_not_held();
  hold_many_nest_locks();
  struct {
    omp_lock_t lock;
    int guard;
  } simple = {.guard = GUARD};
  omp_nest_lock_t nest;
  omp_init_lock_with_hint(&simple.lock, omp_sync_hint_contended);
  omp_init_nest_lock(&nest);
  int under_simple = 0;
  int under_nest = 0;
#pragma omp parallel num_threads(THREADS)
  for (int round = 0; round < ROUNDS; round++) {
    omp_set_lock(&simple.lock);
    under_simple++;
    omp_unset_lock(&simple.lock);
    omp_set_nest_lock(&nest);
    CHECK_EQUAL(omp_test_nest_lock(&nest), 2);
    omp_unset_nest_lock(&nest);
    under_nest++;
    omp_unset_nest_lock(&nest);
  }
  CHECK(under_simple == THREADS * ROUNDS && under_nest == THREADS * ROUNDS);

  CHECK(omp_test_lock(&simple.lock) && omp_test_nest_lock(&nest));
#pragma omp task if (0) shared(simple, nest)
  CHECK(!omp_test_lock(&simple.lock) && !omp_test_nest_lock(&nest));
  omp_unset_lock(&simple.lock);
  omp_unset_nest_lock(&nest);
  omp_destroy_lock(&simple.lock);
  omp_destroy_nest_lock(&nest);
  CHECK_EQUAL(simple.guard, GUARD);
}
