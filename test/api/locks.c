// Locks exclude, nest, and stay inside the compiler's own types.
// RUN: %compile
// RUN: %run
#include "check.h"
#include <omp.h>

enum { THREADS = 4, ROUNDS = 5000, GUARD = 0x5a5a5a5a };

int main(void) {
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
