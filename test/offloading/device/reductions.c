// Reductions over regions and leagues: any type, partial warps, and every shape of league.
// REQUIRES: gpu
// RUN: %compile -latomic
// RUN: %run
#include "expect.h"

enum { COUNT = 100000 };
static const long TOTAL = (long)COUNT * (COUNT - 1) / 2;
static const int league_sizes[] = {1, 2, 31, 33, 129, 1025, 4097, 9000};

TEST(regions_of_every_size) {
  for (int size = 1; size <= 200; size += size < 70 ? 1 : 13) {
    long sum = 0;
#pragma omp target parallel num_threads(size) reduction(+ : sum) map(sum)
    sum += omp_get_thread_num() + 1;
    EXPECT(sum == size * (size + 1) / 2);

#pragma omp target teams num_teams(2) thread_limit(256)
    {
      STAY_GENERIC();
      int most = 0;
#pragma omp parallel num_threads(size) reduction(max : most)
      most = omp_get_thread_num() + 1;
      EXPECT(most == size);
    }

#pragma omp target teams num_teams(2) thread_limit(256)
    {
      double part = 0;
#pragma omp parallel num_threads(size) reduction(+ : part)
      part += 0.5;
      EXPECT(part == size * 0.5);
    }
  }
}

// Unoptimised, a team of one thread is slow.
#ifdef __OPTIMIZE__
enum { SHARED_OUT = COUNT };
#else
enum { SHARED_OUT = 2000 };
#endif

TEST(leagues_of_every_size) {
  long total = (long)SHARED_OUT * (SHARED_OUT - 1) / 2;
  for (size_t s = 0; s < sizeof league_sizes / sizeof *league_sizes; s++) {
    int teams = league_sizes[s];
    long sum = 0;
    for (int threads = 1; threads <= 128; threads = threads * 11 + 4) {
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)            \
    reduction(+ : sum)
      for (int i = 0; i < SHARED_OUT; i++)
        sum += i;
      EXPECT(sum == total);
      sum = 0;
    }

#pragma omp target teams distribute num_teams(teams) reduction(+ : sum)
    for (int row = 0; row < SHARED_OUT / 100; row++) {
#pragma omp parallel for reduction(+ : sum)
      for (int i = 0; i < 100; i++)
        sum += row * 100 + i;
    }
    EXPECT(sum == total);

    sum = 0;
#pragma omp target teams num_teams(teams) reduction(+ : sum)
    {
      STAY_GENERIC();
      sum += omp_get_team_num() + 1;
    }
    EXPECT(sum == (long)teams * (teams + 1) / 2);
  }
}

TEST(other_combined_constructs) {
  long sum = 0;
#pragma omp target teams distribute simd reduction(+ : sum) thread_limit(64)
  for (int i = 0; i < COUNT; i++)
    sum += i;
#pragma omp target teams loop reduction(+ : sum)
  for (int i = 0; i < COUNT; i++)
    sum += i;
#pragma omp target teams reduction(+ : sum) num_teams(9)
#pragma omp distribute parallel for reduction(+ : sum) num_threads(45) schedule(dynamic)
  for (int i = 0; i < COUNT; i++)
    sum += i;
  EXPECT(sum == 3 * TOTAL);
}

TEST(region_reductions_beside_a_league_reduction) {
  long unused = 0, sums[4] = {0}, whole = 0;
#pragma omp target teams num_teams(4) reduction(+ : unused)
#pragma omp parallel
  {
    long *own = &sums[omp_get_team_num()];
#pragma omp for reduction(+ : own[0])
    for (int i = 0; i < COUNT; i++)
      own[0] += i;
  }
  EXPECT(unused == 0 && sums[0] == TOTAL && sums[3] == TOTAL);

#pragma omp target teams num_teams(1) reduction(+ : unused) map(whole)
#pragma omp distribute parallel for reduction(+ : whole)
  for (int i = 0; i < COUNT; i++)
    whole += i;
  EXPECT(unused == 0 && whole == TOTAL);
}

TEST(other_operators_in_league_and_region) {
  long sum_of_largest = 0;
#pragma omp target teams num_teams(4) thread_limit(64) reduction(+ : sum_of_largest)
#pragma omp distribute parallel for reduction(max : sum_of_largest)
  for (int i = 0; i < COUNT; i++)
    sum_of_largest = sum_of_largest > i % 7 ? sum_of_largest : i % 7;
  EXPECT(sum_of_largest == 4 * 6);
}

// Consecutive chunks go to different teams, so that a stretch of costly iterations is shared out.
TEST(iterations_go_round_the_league) {
  int misplaced = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(64)                     \
    reduction(+ : misplaced)
  for (int i = 0; i < 4 * 640; i++)
    misplaced += omp_get_team_num() != i / 64 % 4;
  EXPECT(misplaced == 0);
}

#define WITH_SCHEDULE(type, ...)                                                                              \
  sum = 0, last = -1;                                                                                         \
  PRAGMA(omp target teams distribute parallel for reduction(+ : sum) lastprivate(last) map(last) __VA_ARGS__) \
  for (type i = 0; i < (type)count; i++) {                                                                    \
    sum += (long)i + 1;                                                                                       \
    last = (int)i;                                                                                            \
  }                                                                                                           \
  EXPECT(sum == (long)count * (count + 1) / 2 && last == count - 1);

TEST(schedules_under_a_league_reduction) {
  long sum;
  int last;
  for (int count = 1; count < COUNT; count = count * 17 + 3) {
#if __clang_major__ != 23 // without a schedule, its code never copies a lastprivate variable out
    WITH_SCHEDULE(int, num_teams(7) num_threads(45))
#endif
    WITH_SCHEDULE(long, schedule(static))
    WITH_SCHEDULE(unsigned, schedule(static, 3) num_teams(SHARED_OUT))
    WITH_SCHEDULE(int, schedule(dynamic, 2) num_teams(7))
  }
}

#define HISTOGRAM(type, bins, ...)                                                                 \
  {                                                                                                \
    type counts[bins] = {0};                                                                       \
    PRAGMA(omp target teams distribute parallel for reduction(+ : counts) __VA_ARGS__)             \
    for (int i = 0; i < 40 * (bins); i++)                                                          \
      counts[i % (bins)] += 1 + i % (bins) % 2;                                                    \
    for (int bin = 0; bin < (bins); bin++)                                                         \
      EXPECT(counts[bin] == 40 * (1 + bin % 2));                                                   \
  }

// The threads' copies of the first two fit shared memory.
TEST(arrays_on_both_sides_of_shared_memory) {
  HISTOGRAM(double, 16);
  HISTOGRAM(int, 33);
  HISTOGRAM(double, 64, num_teams(3));
}

TEST(chunks_of_the_teams_own_size) {
  int misplaced = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(64)                     \
    dist_schedule(static, 64) reduction(+ : misplaced)
  for (int i = 0; i < COUNT; i++)
    misplaced += omp_get_team_num() != i / 64 % 4;
  EXPECT(misplaced == 0);
}

struct best {
  double value;
  int index;
  char tag[3];
};

#pragma omp declare reduction(better : struct best : omp_out =                                     \
                                  omp_in.value > omp_out.value ? omp_in : omp_out)                 \
    initializer(omp_priv = (struct best){-1, -1, "no"})

TEST(many_types_at_once) {
  unsigned char bits = 0;
  short least = 100;
  float ones = 0;
  bool all = true;
  double _Complex turns = 0;
  int histogram[5] = {0};
  struct best best = {-1, -1, "no"};
#pragma omp target teams distribute parallel for reduction(| : bits) reduction(min : least)        \
    reduction(+ : ones, turns, histogram) reduction(&& : all) reduction(better : best)
  for (int i = 0; i < COUNT; i++) {
    bits |= 1 << i % 7;
    least = i == 777 ? -5 : least;
    ones += 1;
    all = all && i != 99998;
    turns += __builtin_complex(1.0, 2.0);
    histogram[i % 5]++;
    double value = i == 54321 ? 9 : i % 3;
    if (value > best.value)
      best = (struct best){value, i, "ok"};
  }
  EXPECT(bits == 127 && least == -5 && ones == COUNT && !all);
  EXPECT(turns == __builtin_complex(1.0 * COUNT, 2.0 * COUNT));
  EXPECT(histogram[0] == COUNT / 5 && histogram[4] == COUNT / 5);
  EXPECT(best.value == 9 && best.index == 54321 && best.tag[1] == 'k');
}

static double harmonic_sum(void) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= 10 * COUNT; i++)
    sum += 1.0 / i;
  return sum;
}

TEST(rounding_repeats) {
  double first = harmonic_sum();
  EXPECT(first > 14.39 && first < 14.40);
  for (int round = 0; round < 20; round++)
    EXPECT(harmonic_sum() == first);
}

TEST(overlapping_kernels) {
  long sums[16] = {0};
#pragma omp target data map(sums)
  {
    for (int k = 0; k < 16; k++) {
      long *sum = &sums[k];
#pragma omp target teams distribute parallel for reduction(+ : sum[0]) map(sum[0 : 1]) nowait
      for (int i = 0; i < COUNT; i++)
        sum[0] += i + k;
    }
#pragma omp taskwait
  }
  for (int k = 0; k < 16; k++)
    EXPECT(sums[k] == TOTAL + (long)k * COUNT);
}
