// single, masked, copyprivate, critical and locks.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run
#include "expect.h"

enum { TEAMS = 6, THREADS = 70 };

static void count_in_each_construct(int *counts) {
#pragma omp single
  counts[0]++;
#pragma omp master
  counts[1] += 1 + omp_get_thread_num();
#pragma omp masked filter(41)
  counts[2] += omp_get_thread_num();
#pragma omp critical
  {
    counts[3]++;
#pragma omp critical(inner) hint(omp_sync_hint_contended)
    counts[4]++;
  }
}

TEST(one_thread_at_a_time) {
  int counts[5] = {0};
#pragma omp target parallel num_threads(THREADS)
  count_in_each_construct(counts);
#pragma omp target thread_limit(256)
  {
    STAY_GENERIC();
#pragma omp parallel num_threads(THREADS)
    count_in_each_construct(counts);
    count_in_each_construct(counts);
  }
  EXPECT(counts[0] == 3 && counts[1] == 3 && counts[2] == 2 * 41);
  EXPECT(counts[3] == 2 * THREADS + 1 && counts[4] == counts[3]);
}

TEST(critical_spans_teams) {
  int count = 0;
#pragma omp target teams distribute parallel for map(count)
  for (int i = 0; i < 2000; i++) {
#pragma omp critical
    count++;
  }
  EXPECT(count == 2000);
}

static void broadcast(void) {
  for (int round = 0; round < 3; round++) {
    int number = -1;
    double table[40] = {0};
#pragma omp single copyprivate(number, table)
    {
      number = 10 * omp_get_team_num() + round;
      for (int i = 0; i < 40; i++)
        table[i] = i + round;
    }
    EXPECT(number == 10 * omp_get_team_num() + round && table[39] == 39 + round);
  }
}

TEST(copyprivate_from_the_stack) {
#pragma omp target teams num_teams(TEAMS)
#pragma omp parallel
  broadcast();
#pragma omp target teams num_teams(TEAMS)
  {
    STAY_GENERIC();
#pragma omp parallel num_threads(40)
    broadcast();
  }
}

// The lanes of an AMD wavefront cannot wait for each other.
#ifdef __AMDGCN__
#define TAKES_LOCKS (omp_get_thread_num() % 64 == 0)
#else
#define TAKES_LOCKS true
#endif

TEST(locks_exclude) {
  omp_lock_t lock = {0};
  omp_nest_lock_t nest = {0};
  int takers = 0, count = 0, nested_count = 0;
#pragma omp target data map(alloc : lock, nest)
  {
#pragma omp target
    {
      omp_init_lock(&lock);
      omp_init_nest_lock(&nest);
      EXPECT(omp_test_lock(&lock));
#pragma omp parallel
      EXPECT(!omp_test_lock(&lock));
      omp_unset_lock(&lock);
      EXPECT(omp_test_nest_lock(&nest) == 1);
#pragma omp task shared(nest)
      EXPECT(omp_test_nest_lock(&nest) == 0);
#pragma omp taskwait
      omp_unset_nest_lock(&nest);
    }
#pragma omp target teams num_teams(TEAMS) map(takers, count, nested_count)
#pragma omp parallel num_threads(THREADS)
    if (TAKES_LOCKS) {
#pragma omp atomic
      takers++;
      omp_set_lock(&lock);
      count++;
      omp_unset_lock(&lock);
      omp_set_nest_lock(&nest);
      EXPECT(omp_test_nest_lock(&nest) == 2);
      omp_unset_nest_lock(&nest);
      nested_count++;
      omp_unset_nest_lock(&nest);
    }
  }
  EXPECT(takers >= 2 * TEAMS && count == takers && nested_count == takers);
}

TEST(cancellation_is_off) {
  int count = 0;
#pragma omp target parallel num_threads(THREADS) map(count)
  {
#pragma omp cancel parallel if (omp_get_thread_num() == 3)
#pragma omp barrier
#pragma omp flush
#pragma omp atomic
    count += !omp_get_cancellation();
  }
  EXPECT(count == THREADS);
}
