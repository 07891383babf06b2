// Ordered regions run in the order of their iterations, and doacross loops obey their sinks.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <string.h>

enum { TRIPS = 150 };

#define IN_ORDER(type, directive)                                                                  \
  do {                                                                                             \
    long next = 0;                                                                                 \
    _Pragma(directive) for (type i = 2 * trips; i > 0; i -= 2) {                                   \
      _Pragma("omp ordered") CHECK_EQUAL(trips - (long)i / 2, next++);                             \
    }                                                                                              \
    CHECK_EQUAL(next, trips);                                                                      \
  } while (0)

static void every_schedule_and_type(int size) {
  for (int trips = 0; trips <= TRIPS; trips += trips < 2 ? 1 : TRIPS - 2) {
    IN_ORDER(int, "omp parallel for ordered");
    IN_ORDER(long, "omp parallel for ordered schedule(static, 1)");
    IN_ORDER(unsigned long long, "omp parallel for ordered schedule(static, 4)");
    IN_ORDER(int, "omp parallel for ordered schedule(dynamic)");
    IN_ORDER(unsigned long long, "omp parallel for ordered schedule(dynamic, 3)");
    IN_ORDER(long, "omp parallel for ordered schedule(guided, 2)");
    IN_ORDER(int, "omp parallel for ordered schedule(auto)");
    for (omp_sched_t kind = omp_sched_static; kind <= omp_sched_auto; kind++) {
      omp_set_schedule(kind, size % 3);
      IN_ORDER(long, "omp parallel for ordered schedule(runtime)");
    }
  }
}

static void iterations_may_skip_the_region(int size) {
  enum { LOOPS = 12 };
  int next[LOOPS] = {0};
#pragma omp parallel
  for (int loop = 0; loop < LOOPS; loop++) {
    omp_set_schedule(loop % 2 ? omp_sched_static : omp_sched_dynamic, 1 + (loop + size) % 3);
#pragma omp for ordered schedule(runtime) nowait
    for (int i = 0; i < 60; i++)
      if (i % 5 == loop % 5) {
#pragma omp ordered
        CHECK_EQUAL(i / 5, next[loop]++);
      }
  }
  CHECK_ALL(next, LOOPS, 12);
}

static void work_before_the_region_overlaps(int size) {
  int together = 0, next = 0;
#pragma omp parallel for ordered schedule(static, 1)
  for (int i = 0; i < size; i++) {
    MEET(&together, size);
#pragma omp ordered
    CHECK_EQUAL(next++, i);
  }
}

static void doacross_chains(int size) {
  long up[TRIPS] = {0}, down[3 * TRIPS + 1] = {0};
  unsigned long long base = -1ULL - TRIPS - size;
#pragma omp parallel
  for (omp_sched_t kind = omp_sched_static; kind <= omp_sched_guided; kind++) {
    omp_set_schedule(kind, 1 + size % 2);
#pragma omp for ordered(1) schedule(runtime) nowait
    for (unsigned long long i = base + 1; i < base + TRIPS; i++) {
#pragma omp ordered depend(sink : i - 1)
      up[i - base] = up[i - base - 1] + kind;
#pragma omp ordered depend(source)
    }
#pragma omp for ordered(1) schedule(static, 1)
    for (int i = 3 * TRIPS - 6; i >= 0; i -= 3) {
#pragma omp ordered depend(sink : i + 3) depend(sink : i + 6)
      down[i] = (down[i + 3] + down[i + 6] + 1) / 2 + kind;
#pragma omp ordered depend(source)
    }
#pragma omp single
    {
      CHECK_EQUAL(up[TRIPS - 1], (TRIPS - 1) * kind);
      for (int i = 0; i <= 3 * TRIPS - 6; i += 3)
        CHECK_EQUAL(down[i], (down[i + 3] + down[i + 6] + 1) / 2 + kind);
    }
  }
}

enum { SIDE = 9 };
typedef unsigned cube[SIDE + 2][SIDE + 2][SIDE + 2];

static void relax(cube c, int i, int j, int k) {
  c[i][j][k] = 3 * c[i - 1][j + 1][k] + 5 * c[i][j - 1][k] + 7 * c[i][j][k - 1] + 1;
}

#define WAVEFRONT(directive)                                                                       \
  do {                                                                                             \
    cube got = {0};                                                                                \
    _Pragma(directive) for (int i = 1; i <= SIDE; i++) for (int j = 1; j <= SIDE;                  \
                                                            j++) for (int k = 1; k <= SIDE; k++) { \
      _Pragma("omp ordered depend(sink: i-1,j+1,k) depend(sink: i,j-1,k) depend(sink: i,j,k-1)")   \
          relax(got, i, j, k);                                                                     \
      _Pragma("omp ordered depend(source)")                                                        \
    }                                                                                              \
    CHECK(!memcmp(got, want, sizeof got));                                                         \
  } while (0)

static void doacross_in_three_dimensions(int size) {
  cube want = {0};
  for (int n = 0; n < SIDE * SIDE * SIDE; n++)
    relax(want, 1 + n / SIDE / SIDE, 1 + n / SIDE % SIDE, 1 + n % SIDE);
  WAVEFRONT("omp parallel for ordered(3)");
  WAVEFRONT("omp parallel for ordered(3) schedule(dynamic)");
  WAVEFRONT("omp parallel for ordered(3) collapse(2) schedule(static, 1 + size % 2)");
  WAVEFRONT("omp parallel for ordered(3) collapse(2) schedule(guided)");
}

static void doacross_rows_may_skip_posts(int size) {
  enum { ROWS = 12, COLUMNS = 20 };
  int sums[ROWS + 1][COLUMNS] = {0};
#pragma omp parallel for ordered(2) schedule(static, 1)
  for (int i = 1; i <= ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      if (j != 5) {
#pragma omp ordered depend(sink : i - 1, j)
        sums[i][j] = sums[i - 1][j] + size;
#pragma omp ordered depend(source)
      }
  for (int j = 0; j < COLUMNS; j++)
    CHECK_EQUAL(sums[ROWS][j], j == 5 ? 0 : ROWS * size);
}

// Thread 0 comes late, so the others would wait in vain for any chunk that was set aside for it.
static void doacross_chunks_go_in_order(int size) {
  for (omp_sched_t kind = omp_sched_dynamic; kind <= omp_sched_guided; kind++) {
    int done = 0;
    omp_set_schedule(kind, 1);
#pragma omp parallel
    {
      if (size > 1 && omp_get_thread_num() == 0)
        AWAIT(&done, TRIPS);
#pragma omp for ordered(1) schedule(runtime)
      for (int i = 0; i < TRIPS; i++) {
#pragma omp ordered depend(sink : i - 1)
        CHECK_EQUAL(count_up(&done), i);
#pragma omp ordered depend(source)
      }
    }
  }
}

int main(void) {
  AT_TEAM_SIZES(every_schedule_and_type, iterations_may_skip_the_region,
                work_before_the_region_overlaps, doacross_chains, doacross_in_three_dimensions,
                doacross_rows_may_skip_posts, doacross_chunks_go_in_order);
}
