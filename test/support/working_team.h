// A quick check that the runtime is in working order.
#ifndef TOMTE_TEST_WORKING_TEAM_H
#define TOMTE_TEST_WORKING_TEAM_H

#include "team_sizes.h"

// Returns the size of the team that it got.
static inline int size_of_working_team(int asked) {
  int members = 0, sum = 0, next = 0;
#pragma omp parallel num_threads(asked) reduction(+ : sum)
  {
#pragma omp critical
    members++;
#pragma omp for schedule(dynamic, 7)
    for (int i = 1; i <= 100; i++)
      sum += i;
    CHECK_EQUAL(members, omp_get_num_threads());
#pragma omp single
    for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : next)
      CHECK_EQUAL(next++, i);
    }
  }
  CHECK(sum == 5050 && next == 10);
  return members;
}

#define CHECK_TEAM_WORKS(size) CHECK_EQUAL(size_of_working_team(size), size)

#endif
