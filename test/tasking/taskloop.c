// taskloop covers its iterations once, in tasks of the sizes that its clauses ask for.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <limits.h>
#include <stdint.h>

enum { MOST = 1000 };

// For each iteration, the first iteration of its task.
static int first_of[MOST];

#define SPLIT(directive, trips)                                                                    \
  do {                                                                                             \
    int first = -1, last = -1;                                                                     \
    _Pragma(directive) for (int i = 0; i < (trips); i++) {                                         \
      first_of[i] = first = first < 0 ? i : first;                                                 \
      last = i;                                                                                    \
    }                                                                                              \
    CHECK(!(trips) || last == (trips) - 1);                                                        \
  } while (0)

typedef struct {
  int tasks, smallest, largest, smallest_but_last;
} split;

static split measure_split(int trips) {
  split found = {0, INT_MAX, 0, INT_MAX};
  for (int start = 0, end = 0; start < trips; start = end, found.tasks++) {
    CHECK_EQUAL(first_of[start], start);
    while (end < trips && first_of[end] == start)
      first_of[end++] = -1;
    found.smallest_but_last = found.smallest;
    found.smallest = end - start < found.smallest ? end - start : found.smallest;
    found.largest = end - start > found.largest ? end - start : found.largest;
  }
  return found;
}

static void check_clauses(int trips, int n) {
  int at_most = n < trips ? n : trips;
  SPLIT("omp taskloop firstprivate(first) lastprivate(last) grainsize(n)", trips);
  split found = measure_split(trips);
  CHECK(found.smallest >= at_most && found.largest < 2 * n);

  SPLIT("omp taskloop firstprivate(first) lastprivate(last) grainsize(strict : n)", trips);
  found = measure_split(trips);
  CHECK(found.largest == at_most && found.smallest_but_last >= n);

  SPLIT("omp taskloop firstprivate(first) lastprivate(last) num_tasks(n) if (n % 2)", trips);
  CHECK_EQUAL(measure_split(trips).tasks, at_most);

  SPLIT("omp taskloop firstprivate(first) lastprivate(last) num_tasks(strict : n)", trips);
  found = measure_split(trips);
  CHECK(found.tasks == at_most && found.largest - found.smallest <= 1);

  SPLIT("omp taskloop firstprivate(first) lastprivate(last) priority(n)", trips);
  CHECK_EQUAL(measure_split(trips).tasks > 0, trips > 0);
}

static void clauses_size_the_tasks(int size) {
  static const int trips[] = {0, 1, 2, 7, 64, 199, MOST}, values[] = {1, 3, 64, 500, INT_MAX / 2};
#pragma omp parallel
#pragma omp single
  for (int t = 0; t < COUNT_OF(trips); t++)
    for (int v = size > 8; v < COUNT_OF(values); v++)
      check_clauses(trips[t], values[v]);
}

#define SAME_AS_SERIAL(type, from, test, to, advance, by)                                          \
  do {                                                                                             \
    volatile type opaque[] = {from, to, by};                                                       \
    type first = opaque[0], bound = opaque[1], step = opaque[2];                                   \
    uint64_t want = 0, got = 0;                                                                    \
    for (type i = first; i test bound; i advance step)                                             \
      want += (uint64_t)i * 0x9e3779b97f4a7c15 | 1;                                                \
    _Pragma("omp taskloop num_tasks(size + 2) reduction(+ : got)") for (type i = first;            \
                                                                        i test bound;              \
                                                                        i advance step) got +=     \
        (uint64_t)i * 0x9e3779b97f4a7c15 | 1;                                                      \
    CHECK_EQUAL(got, want);                                                                        \
  } while (0)

static void bounds_of_every_type(int size) {
#pragma omp parallel
#pragma omp single
  {
    SAME_AS_SERIAL(int, -50, <, 51, +=, 7);
    SAME_AS_SERIAL(int, 5, <, -5, +=, 1);
    SAME_AS_SERIAL(int, INT_MAX - 100, <, INT_MAX, +=, 1);
    SAME_AS_SERIAL(int, INT_MIN + 99, >, INT_MIN, -=, 3);
    SAME_AS_SERIAL(unsigned, UINT_MAX - 100, <, UINT_MAX, +=, 5);
    SAME_AS_SERIAL(int64_t, INT64_MAX - 100, <, INT64_MAX, +=, 1);
    SAME_AS_SERIAL(int64_t, INT64_MIN + 99, >, INT64_MIN, -=, 3);
    SAME_AS_SERIAL(int64_t, 0, <, 1LL << 62, +=, 1LL << 56);
    SAME_AS_SERIAL(uint64_t, UINT64_MAX - 100, <, UINT64_MAX, +=, 1);
    SAME_AS_SERIAL(uint64_t, UINT64_MAX, >, UINT64_MAX - 98, -=, 7);
    SAME_AS_SERIAL(uint64_t, INT64_MAX - 50ULL, <, INT64_MAX + 50ULL, +=, 3);
  }
}

static void nogroup_does_not_wait_and_taskwait_does(int size) {
  int released = 0, done = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop nogroup num_tasks(2)
    for (int i = 0; i < 2; i++) {
      if (size > 1)
        AWAIT(&released, 1);
      count_up(&done);
    }
    count_up(&released);
#pragma omp taskloop nogroup grainsize(1)
    for (int i = 0; i < 3000; i++)
      count_up(&done);
#pragma omp taskwait
    CHECK_EQUAL(done, 3002);
  }
}

static void tasks_spread_over_the_team(int size) {
  int together = 0;
#pragma omp parallel masked taskloop num_tasks(size) shared(together)
  for (int i = 0; i < size; i++)
    MEET(&together, size);
}

static void nested_loops_wait_for_descendants(int size) {
  int cells[6][5][4] = {0};
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop collapse(2) grainsize(2) untied
    for (int i = 0; i < 6; i++)
      for (int j = 4; j >= 0; j--) {
#pragma omp taskloop nogroup final(i == 2)
        for (int k = 0; k < 4; k++) {
          CHECK_EQUAL(!!omp_in_final(), i == 2);
#pragma omp task
          cells[i][j][k] += size;
        }
      }
    for (int i = 0; i < 6 * 5; i++)
      CHECK_ALL(cells[i / 5][i % 5], 4, size);
  }
}

// The tasks next to one that is held up stay within reach of the others.
static void neighbours_run_at_once(int size) {
  int parties = size < 8 ? size : 8, met = 0;
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(1)
  for (int i = 0; i < 60 * size; i++)
    if (i >= 41 && i < 41 + parties)
      MEET(&met, parties);
}

// While the first task is held up, the other thread works backwards from the last.
#define FROM_BOTH_ENDS(directive, trips, trips_of_last_task)                                       \
  do {                                                                                             \
    int begun = 0, visits[trips] = {0};                                                            \
    _Pragma(directive) for (int i = 0; i < (trips); i++) {                                         \
      if (i == 0)                                                                                  \
        AWAIT(&begun, (trips) / 3);                                                                \
      else if (__atomic_fetch_add(&begun, 1, __ATOMIC_RELAXED) == 0)                               \
        CHECK_EQUAL(i, (trips) - (trips_of_last_task));                                            \
      visits[i]++;                                                                                 \
    }                                                                                              \
    CHECK_ALL(visits, trips, 1);                                                                   \
  } while (0)

static void both_ends_start_first(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    FROM_BOTH_ENDS("omp taskloop default(shared) grainsize(1)", 100, 1);
    FROM_BOTH_ENDS("omp taskloop default(shared) num_tasks(20)", 117, 5);
    FROM_BOTH_ENDS("omp taskloop default(shared) grainsize(strict : 7)", 100, 2);
  }
}

int main(void) {
  check_clauses(100, 7);
  both_ends_start_first();
  AT_TEAM_SIZES(neighbours_run_at_once, clauses_size_the_tasks, bounds_of_every_type,
                nogroup_does_not_wait_and_taskwait_does, tasks_spread_over_the_team,
                nested_loops_wait_for_descendants);
}
