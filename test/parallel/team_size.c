// A team has the size asked for, within the thread limit, and its threads are used again.
// Arguments: the thread limit.
// RUN: %compile
// RUN: %run 100000
// RUN: env OMP_NUM_THREADS=1 %run 100000
// RUN: env OMP_THREAD_LIMIT=3 %run 3
// RUN: env OMP_THREAD_LIMIT=1 OMP_NUM_THREADS=2 %run 1
#include "team_sizes.h"

static int limit;

static void check_team(int asked, int condition) {
  int want = !condition ? 1 : asked < limit ? asked : limit, present[256] = {0};
#pragma omp parallel num_threads(asked) if (condition)
  {
    CHECK_EQUAL(omp_get_num_threads(), want);
    CHECK_EQUAL(!!omp_in_parallel(), want > 1);
    present[omp_get_thread_num()]++;
#pragma omp barrier
    CHECK_ALL(present, want, 1);
  }
  CHECK(!omp_in_parallel() && omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
}

static void clause_holds_for_one_region(void) {
  omp_set_num_threads(2);
  for (int condition = 0; condition < 2; condition++) {
    int members = 0;
    check_team(5, condition);
#pragma omp parallel
    count_up(&members);
    CHECK_EQUAL(members, limit < 2 ? 1 : 2);
  }
}

static void alternating_sizes_keep_their_threads(void) {
  static _Thread_local int known;
  int distinct = 0;
  for (int i = 0; i < 400; i++) {
#pragma omp parallel num_threads(i % 2 ? 2 : 8) reduction(+ : distinct)
    distinct += !known++;
  }
  CHECK(distinct <= 8);
}

static void thread_limit_covers_nested_teams(void) {
  int busy = 0, outer_done = 0;
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  {
    int outer = omp_get_num_threads();
#pragma omp parallel num_threads(4)
    {
      count_up(&busy);
#pragma omp barrier
#pragma omp masked
      MEET(&outer_done, outer);
    }
  }
  CHECK(limit < 8 ? busy <= limit : busy == 8);
  check_team(4, 1);
}

// Clang passes each shared variable as an argument of its own.
static void many_shared_variables(void) {
  int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12;
  int m = 13, n = 14, o = 15, p = 16, q = 17, r = 18, s = 19, t = 20, u = 21;
  double real = 0.5;
  for (int size = 1; size <= 3; size++) {
#pragma omp parallel num_threads(size)
    CHECK_EQUAL(a + b + c + d + e, 15);
#pragma omp parallel num_threads(size) firstprivate(real, u)
    CHECK_EQUAL(a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u +
                    real,
                231.5);
  }
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
  limit = atoi(argv[1]);
  alternating_sizes_keep_their_threads();
  static const int sizes[] = {4, 1, 2, 64, 3, 256, 255, 2};
  for (int i = 0; i < COUNT_OF(sizes); i++)
    check_team(sizes[i], 1);
  clause_holds_for_one_region();
  thread_limit_covers_nested_teams();
  many_shared_variables();
}
