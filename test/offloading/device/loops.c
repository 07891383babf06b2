// Every schedule, with counters of every width: each iteration runs once, in the right place.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run
#include "expect.h"

#include <limits.h>

enum { MOST = 3000, THREADS = 70 };
static const int counts[] = {1, 69, 70, 71, MOST};

static void expect_once(int *visits, int count) {
  for (int i = 0; i < MOST; i++) {
    EXPECT(visits[i] == (i < count));
    visits[i] = 0;
  }
}

#define VISIT(type, ...)                                                                           \
  PRAGMA(omp for lastprivate(last) __VA_ARGS__)                                                    \
  for (type i = 0; i < (type)count; i++) {                                                         \
    PRAGMA(omp atomic)                                                                             \
    visits[i]++;                                                                                   \
    last = (int)i;                                                                                 \
  }                                                                                                \
  PRAGMA(omp single) {                                                                             \
    expect_once(visits, count);                                                                    \
    EXPECT(last == count - 1);                                                                     \
    last = -1;                                                                                     \
  }

static void run_schedules(int threads, int count, int *visits) {
  int last = -1;
#pragma omp parallel num_threads(threads)
  {
    VISIT(int, schedule(static))
    VISIT(unsigned, schedule(static, 7))
    VISIT(long, schedule(static, 1))
    VISIT(int, schedule(static, INT_MAX))
    VISIT(int, schedule(dynamic))
    VISIT(unsigned long, schedule(monotonic : dynamic, 5))
    VISIT(unsigned, schedule(guided, 2))
    VISIT(long, schedule(auto))
    for (int kind = omp_sched_static; kind <= omp_sched_auto; kind++)
      for (int chunk = 0; chunk < 4; chunk += 3) {
        omp_set_schedule((omp_sched_t)kind, chunk);
        VISIT(int, schedule(runtime))
      }
  }
}

TEST(worksharing_schedules) {
  int visits[MOST] = {0};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
    for (int threads = 1; threads <= THREADS; threads += THREADS - 1) {
      int count = counts[i];
#pragma omp target thread_limit(256)
      run_schedules(threads, count, visits);
    }
}

TEST(static_chunks_go_round) {
#pragma omp target parallel for num_threads(THREADS) schedule(static, 3)
  for (int i = 0; i < MOST; i++)
    EXPECT(omp_get_thread_num() == i / 3 % THREADS);

  int sum = 0;
#pragma omp target teams distribute parallel for num_teams(5) dist_schedule(static, 128)           \
    reduction(+ : sum)
  for (int i = 0; i < MOST; i++) {
    EXPECT(omp_get_team_num() == i / 128 % 5);
    sum++;
  }
  EXPECT(sum == MOST);
}

#define DISTRIBUTE(type, ...)                                                                      \
  last = -1;                                                                                       \
  PRAGMA(omp target teams distribute __VA_ARGS__ lastprivate(last) map(last) num_teams(4))         \
  for (type i = 0; i < (type)count; i++) {                                                         \
    visits[i]++;                                                                                   \
    last = (int)i;                                                                                 \
  }                                                                                                \
  expect_once(visits, count);                                                                      \
  EXPECT(last == count - 1);

TEST(distribute_schedules) {
  int visits[MOST] = {0}, last;
  for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
    int count = counts[c];
    DISTRIBUTE(int, dist_schedule(static))
    DISTRIBUTE(unsigned, dist_schedule(static, 9))

    DISTRIBUTE(int, parallel for)
    DISTRIBUTE(unsigned long, parallel for dist_schedule(static))
    DISTRIBUTE(long, parallel for schedule(static) num_threads(THREADS))
    DISTRIBUTE(unsigned, parallel for schedule(dynamic, 2) dist_schedule(static, 500))
  }
}

#ifdef __OPTIMIZE__ // or it takes too long
// With clang 23 only as many threads can take part as the counter has values to spare.
enum { MARGIN = __clang_major__ >= 23 ? 20000 : 0 };

TEST(counters_near_their_limit) {
  long count = 0;
#pragma omp target teams distribute parallel for reduction(+ : count)
  for (int i = 0; i < INT_MAX - MARGIN; i++)
    count++;
  EXPECT(count == INT_MAX - MARGIN);
#pragma omp target teams distribute parallel for reduction(+ : count)
  for (unsigned i = 0; i < UINT_MAX - 1 - MARGIN; i++)
    count--;
  EXPECT(count == (long)INT_MAX - (UINT_MAX - 1));
}

// Long enough for chunks of several iterations a thread.
TEST(collapsed_loops_with_bounds_from_run_time) {
  enum { CELLS = 1 << 26 };
  unsigned char *cells = omp_target_alloc(CELLS, omp_get_default_device());
  for (int width = 1; width < 20000; width = width * 9 + 2) {
    int height = width % 13 + 1, depth = CELLS / width / height, wrong = 0;
#pragma omp target teams distribute parallel for collapse(3) is_device_ptr(cells)
    for (int z = 0; z < depth; z++)
      for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
          cells[(z * height + y) * width + x] = (unsigned char)(x + width);
#pragma omp target teams distribute parallel for reduction(+ : wrong) is_device_ptr(cells)
    for (int i = 0; i < depth * height * width; i++)
      wrong += cells[i] != (unsigned char)(i % width + width);
    EXPECT(wrong == 0);
  }
  omp_target_free(cells, omp_get_default_device());
}

// As in a triangular solver from CUDA, which counts on teams starting in order.
TEST(iterations_that_wait_for_earlier_ones) {
  enum { ITEMS = 1 << 25, DISTANCE = 1 << 20 };
  int *depths = omp_target_alloc(ITEMS * sizeof *depths, omp_get_default_device()), last = 0;
#pragma omp target teams distribute parallel for is_device_ptr(depths)
  for (int i = 0; i < ITEMS; i++)
    depths[i] = 0;
#pragma omp target teams distribute parallel for num_teams(ITEMS / 128) thread_limit(128)          \
    is_device_ptr(depths) map(last)
  for (int i = 0; i < ITEMS; i++) {
    int before = 0;
    while (i >= DISTANCE && !before)
      before = __atomic_load_n(&depths[i - DISTANCE], __ATOMIC_RELAXED);
    __atomic_store_n(&depths[i], before + 1, __ATOMIC_RELAXED);
    if (i == ITEMS - 1)
      last = before + 1;
  }
  EXPECT(last == ITEMS / DISTANCE);
  omp_target_free(depths, omp_get_default_device());
}
#endif

TEST(dynamic_loops_nest_and_overlap) {
  int total = 0;
#pragma omp target parallel reduction(+ : total) map(total)
  for (int round = 0; round < 10; round++) {
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 200; i++) {
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
      for (int j = 0; j < 3; j++)
        total += i;
    }
  }
  EXPECT(total == 10 * 3 * (199 * 200 / 2));
}

#define IN_ORDER(holds, ...)                                                                       \
  PRAGMA(omp for ordered __VA_ARGS__)                                                              \
  for (int i = 0; i < 300; i++) {                                                                  \
    EXPECT(holds);                                                                                 \
    if (i % 4 != 3) {                                                                              \
      PRAGMA(omp ordered)                                                                          \
      EXPECT(next++ % 225 == i - i / 4);                                                           \
    }                                                                                              \
  }

TEST(ordered_loops) {
  int next = 0;
#pragma omp target parallel num_threads(THREADS) map(next)
  {
    IN_ORDER(true, schedule(static));
    IN_ORDER(omp_get_thread_num() == i / 2 % THREADS, schedule(static, 2));
    IN_ORDER(true, schedule(dynamic));
    IN_ORDER(true, schedule(runtime));
  }
  EXPECT(next == 4 * 225);
}

TEST(doacross_loops) {
  int chain[MOST] = {0};
#pragma omp target parallel
  {
#pragma omp for ordered(1)
    for (int i = 1; i < MOST; i++) {
#pragma omp ordered depend(sink : i - 1)
      chain[i] = chain[i - 1] + 1;
#pragma omp ordered depend(source)
    }
#pragma omp for schedule(static, 1)
    for (int i = 0; i < MOST; i++)
      EXPECT(chain[i] == i && omp_get_thread_num() == i % omp_get_num_threads());
  }
}

TEST(sections_run_once) {
  int runs[3] = {0}, last = 0;
#pragma omp target parallel map(last)
#pragma omp sections lastprivate(last)
  {
    runs[0]++, last = 1;
#pragma omp section
    runs[1]++, last = 2;
#pragma omp section
    runs[2]++, last = 3;
  }
  EXPECT(runs[0] == 1 && runs[1] == 1 && runs[2] == 1 && last == 3);
}
