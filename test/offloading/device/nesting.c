// Nested regions have one thread, and know their place.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run
#include "expect.h"

static void nest(int level, int outer, int size) {
#pragma omp parallel num_threads(4)
  {
    EXPECT(omp_get_level() == level && omp_get_active_level() == 1 && omp_in_parallel());
    EXPECT(omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
    EXPECT(omp_get_ancestor_thread_num(1) == outer && omp_get_team_size(1) == size);
    EXPECT(omp_get_ancestor_thread_num(level + 1) == -1 && omp_get_team_size(0) == 1);
    int sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic)
    for (int i = 0; i < 10; i++)
      sum += i;
    EXPECT(sum == 45);
#pragma omp barrier
  }
}

// Only some threads nest, so nothing inside may wait for the others.
static void nest_in_some_threads(void) {
  int me = omp_get_thread_num(), size = omp_get_num_threads();
  if (me % 3 == 0)
    nest(2, me, size);
  EXPECT(omp_get_thread_num() == me && omp_get_num_threads() == size && omp_get_level() == 1);
}

TEST(nested_regions) {
#pragma omp target teams num_teams(3)
#pragma omp parallel
  nest_in_some_threads();

#pragma omp target teams num_teams(3)
  {
    STAY_GENERIC();
#pragma omp parallel
    nest_in_some_threads();
  }
}
