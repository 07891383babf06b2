// Parallel regions of every size in SPMD, turned SPMD and generic kernels, and ICVs.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run
#include "expect.h"

enum { MOST = 1024 };
// Unoptimised code may need more registers than the threads of a larger team can have.
#ifdef __OPTIMIZE__
enum { LARGEST_TEAM = MOST };
#else
enum { LARGEST_TEAM = 256 };
#endif
static const int sizes[] = {1, 2, 31, 32, 33, 40, 64, 65, 96};

// Each round every thread reads what its neighbour wrote, which needs both barriers.
static void check_region(int size, int *slots) {
  int me = omp_get_thread_num();
  EXPECT(omp_get_num_threads() == size && me < size);
  EXPECT(omp_get_level() == 1 && omp_in_parallel() == (size > 1));
  for (int round = 1; round <= 20; round++) {
    slots[me] = round * MOST + me;
#pragma omp barrier
    EXPECT(slots[(me + 37) % size] == round * MOST + (me + 37) % size);
#pragma omp barrier
  }
}

static void check_alone(void) {
  EXPECT(omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
  EXPECT(omp_get_level() == 0 && !omp_in_parallel());
}

TEST(region_sizes) {
  int slots[MOST];
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    int size = sizes[i];
#pragma omp target parallel num_threads(size) map(alloc : slots)
    check_region(size, slots);

#pragma omp target teams num_teams(1) thread_limit(256) map(alloc : slots)
    {
      STAY_GENERIC();
      check_alone();
#pragma omp parallel num_threads(size)
      check_region(size, slots);
      check_alone();
#pragma omp parallel
      check_region(omp_get_thread_limit(), slots);
    }

#pragma omp target teams num_teams(1) thread_limit(256) map(alloc : slots)
    {
      EXPECT(omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
#pragma omp parallel num_threads(size)
      check_region(size, slots);
      EXPECT(slots[size - 1] == 20 * MOST + size - 1);
#pragma omp parallel
      check_region(omp_get_thread_limit(), slots);
    }
  }
}

TEST(largest_and_smallest_teams) {
  int slots[MOST];
#pragma omp target parallel num_threads(LARGEST_TEAM) map(alloc : slots)
  check_region(LARGEST_TEAM, slots);

#pragma omp target teams num_teams(1) thread_limit(7) map(alloc : slots)
  {
    STAY_GENERIC();
#ifdef __NVPTX__ // whose link step makes room for the main thread
    EXPECT(omp_get_thread_limit() == 7);
#endif
    EXPECT(omp_get_thread_limit() <= 7);
#pragma omp parallel
    check_region(omp_get_thread_limit(), slots);
  }

  for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
#pragma omp target parallel if (parallel : is_parallel) num_threads(64) map(alloc : slots)
    check_region(is_parallel ? 64 : 1, slots);
  }
}

// Loops this long get smaller teams, but not where a region asks for its size.
TEST(long_loops_keep_their_team_size) {
#pragma omp target teams distribute
  for (int i = 0; i < 40000; i++) {
    int size = 96 - i % 2;
#pragma omp parallel num_threads(size)
    EXPECT(omp_get_num_threads() == size);
  }
}

TEST(icvs_belong_to_tasks) {
#pragma omp target teams num_teams(2) thread_limit(256)
  {
    omp_set_num_threads(5);
    omp_set_schedule(omp_sched_guided, 3);
#pragma omp parallel
    {
      int me = omp_get_thread_num(), chunk;
      omp_sched_t kind;
      omp_get_schedule(&kind, &chunk);
      EXPECT(omp_get_num_threads() == 5 && kind == omp_sched_guided && chunk == 3);
      omp_set_num_threads(10 + me);
#pragma omp parallel
      {
        EXPECT(omp_get_max_threads() == 10 + me);
        omp_set_num_threads(99);
      }
      EXPECT(omp_get_max_threads() == 10 + me);
    }
    EXPECT(omp_get_max_threads() == 5);
    omp_set_max_active_levels(0);
#pragma omp parallel
    EXPECT(omp_get_num_threads() == 1);
  }
}

TEST(device_queries) {
  int device = omp_get_default_device(), count = omp_get_num_devices();
#pragma omp target teams num_teams(7)
  {
    EXPECT(!omp_is_initial_device() && omp_get_device_num() == device);
    EXPECT(omp_get_num_devices() == count && omp_get_initial_device() == count);
    EXPECT(omp_get_num_teams() == 7 && omp_get_team_num() < 7 && omp_get_num_procs() > 0);
    STAY_GENERIC();
    double start = omp_get_wtime();
    while (omp_get_wtime() == start)
      ;
    EXPECT(omp_get_wtime() > start && omp_get_wtick() > 0 && omp_get_wtick() < 1e-3);
  }
}

// Too large for shared memory, so the main thread's array goes to the heap.
static void share_array(int length) {
  int values[length];
#pragma omp parallel for
  for (int i = 0; i < length; i++)
    values[i] = i;
  for (int i = 0; i < length; i++)
    EXPECT(values[i] == i);
}

TEST(variables_shared_with_workers) {
  for (int length = 3; length < 100000; length *= 20) {
#pragma omp target teams num_teams(40)
    {
      STAY_GENERIC();
      for (int round = 0; round < 3; round++)
        share_array(length);
    }
  }
}

// Unless the region is inlined, the linker must find its frame through an indirect call.
TEST(large_frame_in_a_region) {
  int length = 4000;
#pragma omp target parallel
  {
    volatile int values[4000];
    for (int i = 0; i < length; i++)
      values[i] = i + omp_get_thread_num();
    for (int i = 0; i < length; i++)
      EXPECT(values[i] == i + omp_get_thread_num());
  }
}

#define TEN(each, prefix)                                                                          \
  each(prefix##0) each(prefix##1) each(prefix##2) each(prefix##3) each(prefix##4) each(prefix##5)  \
      each(prefix##6) each(prefix##7) each(prefix##8) each(prefix##9)
#define TWENTY(each) TEN(each, 1) TEN(each, 2)
#define SEVENTY(each) TWENTY(each) TEN(each, 3) TEN(each, 4) TEN(each, 5) TEN(each, 6) TEN(each, 7)
#define DECLARE(number) int value##number = number;
#define VERIFY(number) EXPECT(value##number == (number));

TEST(many_captured_variables) {
  SEVENTY(DECLARE)
#pragma omp target parallel
  {
    TWENTY(VERIFY)
  }
#pragma omp target parallel
  {
    SEVENTY(VERIFY)
  }
#pragma omp target
  {
    STAY_GENERIC();
#pragma omp parallel
    {
      SEVENTY(VERIFY)
    }
  }
}
