// The clauses of task: data, if, final, mergeable, priority and untied.
// RUN: %compile
// RUN: %run
// RUN: env OMP_MAX_TASK_PRIORITY=7 %run
#include "team_sizes.h"

#include <stdint.h>
#include <string.h>

// Task records come in size classes, so try a range of sizes.
#define CAPTURE(bytes, seed, done)                                                                 \
  do {                                                                                             \
    unsigned char data[bytes];                                                                     \
    memset(data, seed, sizeof data);                                                               \
    _Pragma("omp task firstprivate(data)") {                                                       \
      CHECK(data[0] == (seed) && !memcmp(data, data + 1, sizeof data - 1));                        \
      count_up(done);                                                                              \
    }                                                                                              \
    memset(data, ~(seed), sizeof data);                                                            \
  } while (0)

static void firstprivate_is_copied_at_creation(int size) {
  int done = 0;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < size + 100; i++) {
    CAPTURE(2, i, &done);
    CAPTURE(72, i, &done);
    CAPTURE(250, i, &done);
    CAPTURE(1000, i, &done);
    CAPTURE(5000, i, &done);
    CAPTURE(70000, i, &done);
  }
  CHECK_EQUAL(done, 6 * (size + 100));
}

static void firstprivate_is_aligned(int size) {
  // gcc tells the runtime the alignment. clang does not, and relies on getting a cache line's.
#ifdef __clang__
  enum { ALIGNMENT = 64 };
#else
  enum { ALIGNMENT = 512 };
#endif
#pragma omp parallel
  for (int i = 0; i < 1000 / size; i++) {
    struct {
      _Alignas(ALIGNMENT) int value;
    } wide = {i};
#pragma omp task firstprivate(wide) if (i % 3)
    {
      volatile uintptr_t address = (uintptr_t)&wide;
      CHECK_EQUAL(address % ALIGNMENT, 0);
      CHECK_EQUAL(wide.value, i);
    }
  }
}

static void undeferred_task_ends_first_and_its_children_need_not(int size) {
  int parent_went_on = 0, children = 0;
#pragma omp parallel
#pragma omp single
  {
    int ran_on = -1;
#pragma omp task if (0) shared(ran_on)
    {
      CHECK(!omp_in_final());
      ran_on = omp_get_thread_num();
#pragma omp task
      {
        if (size > 1)
          AWAIT(&parent_went_on, 1);
        count_up(&children);
      }
    }
    CHECK_EQUAL(ran_on, omp_get_thread_num());
    count_up(&parent_went_on);
  }
  CHECK_EQUAL(children, 1);
}

static int included_depth(int left) {
  int below = -1;
  CHECK(omp_in_final());
  if (left == 0)
    return 0;
#pragma omp task shared(below) final(0) mergeable
  below = included_depth(left - 1);
  return below + 1;
}

static void descendants_of_final_task_are_included(int size) {
  int done = 0;
#pragma omp parallel
  {
#pragma omp task final(1)
    {
      CHECK_EQUAL(included_depth(20), 20);
      count_up(&done);
    }
#pragma omp task final(size < 0)
    CHECK(!omp_in_final());
#pragma omp taskwait
    CHECK(!omp_in_final());
  }
  CHECK_EQUAL(done, size);
}

// So many that some are run at once by their creator.
static void each_task_has_its_own_settings(int size) {
#pragma omp parallel
#pragma omp single
  {
    for (int i = 1; i <= 2000; i++) {
      omp_set_num_threads(i);
#pragma omp task if (i % 5)
      {
        CHECK_EQUAL(omp_get_max_threads(), i);
        CHECK_EQUAL(omp_get_num_threads(), size);
        CHECK_EQUAL(omp_get_level(), 1);
        omp_set_num_threads(i + 7);
#pragma omp task
        CHECK_EQUAL(omp_get_max_threads(), i + 7);
      }
      CHECK_EQUAL(omp_get_max_threads(), i);
    }
#pragma omp taskwait
    CHECK_EQUAL(omp_get_max_threads(), 2000);
  }
  CHECK_EQUAL(omp_get_max_threads(), size);
}

static int count_with_priorities(int depth) {
  int below[3] = {0};
  for (int i = 0; i < 3 && depth; i++) {
#pragma omp task shared(below) priority((depth + 4 * i) % 11)
    below[i] = count_with_priorities(depth - 1);
  }
#pragma omp taskwait
  return 1 + below[0] + below[1] + below[2];
}

// A waiting task may not start an urgent stranger, which must not hide its own children.
static void priorities_starve_nobody(int size) {
#pragma omp parallel
  CHECK_EQUAL(count_with_priorities(size > 8 ? 3 : 6), size > 8 ? 40 : 1093);
}

static int count_untied(int depth, int yield) {
  int left = 0, right = 0;
  if (depth == 0)
    return 1;
#pragma omp task untied shared(left)
  {
    int steps = 0;
#pragma omp task untied shared(left)
    left = count_untied(depth - 1, yield);
    steps++;
    if (yield) {
#pragma omp taskyield
    }
    steps++;
#pragma omp taskwait
    CHECK_EQUAL(steps, 2);
  }
#pragma omp task untied shared(right) if (depth % 3) final(depth == 2)
  right = count_untied(depth - 1, yield);
#pragma omp taskwait
  return left + right;
}

static void untied_tasks_run_each_part_once(int size) {
#pragma omp parallel
#pragma omp single
  for (int yield = 0; yield < 2; yield++)
    CHECK_EQUAL(count_untied(size > 8 ? 7 : 10, yield), size > 8 ? 128 : 1024);
}

int main(void) {
  CHECK_EQUAL(count_untied(5, 1), 32);
  AT_TEAM_SIZES(firstprivate_is_copied_at_creation, firstprivate_is_aligned,
                undeferred_task_ends_first_and_its_children_need_not,
                descendants_of_final_task_are_included, each_task_has_its_own_settings,
                priorities_starve_nobody, untied_tasks_run_each_part_once);
}
