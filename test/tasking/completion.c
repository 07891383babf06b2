// Every task runs once, and each kind of wait covers the tasks it must and no others.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <unistd.h>

static void binary_tree(int depth, int *leaves) {
  if (depth == 0) {
    count_up(leaves);
    return;
  }
  for (int i = 0; i < 2; i++) {
#pragma omp task
    binary_tree(depth - 1, leaves);
  }
}

static void each_task_runs_once(int size) {
  enum { EACH = 700 };
  int *runs = calloc(size * EACH, sizeof *runs);
#pragma omp parallel
  for (int i = omp_get_thread_num(); i < size * EACH; i += size) {
#pragma omp task
    runs[i]++;
  }
  CHECK_ALL(runs, size * EACH, 1);
  free(runs);
}

static void barriers_wait_for_descendants(int size) {
  int leaves = 0;
#pragma omp parallel
  for (int round = 1; round <= 10; round++) {
    if (omp_get_thread_num() == round % size)
      binary_tree(6, &leaves);
#pragma omp barrier
    CHECK_EQUAL(read_count(&leaves), round * 64);
#pragma omp barrier
  }
}

static void worksharing_waits_for_tasks(int size) {
  int leaves[3] = {0};
#pragma omp parallel
  {
#pragma omp single
    binary_tree(5, &leaves[0]);
    CHECK_EQUAL(read_count(&leaves[0]), 32);
#pragma omp for schedule(dynamic)
    for (int i = 0; i < size; i++)
      binary_tree(2, &leaves[1]);
    CHECK_EQUAL(read_count(&leaves[1]), 4 * size);
#pragma omp sections
    {
#pragma omp section
      binary_tree(3, &leaves[2]);
    }
    CHECK_EQUAL(read_count(&leaves[2]), 8);
  }
}

// The others have long been waiting at the end of the region when the first task appears.
static void late_tasks_are_shared_out(int size) {
  int together = 0, parties = size < 4 ? size : 4;
#pragma omp parallel
  if (omp_get_thread_num() == size - 1) {
    usleep(10000);
    for (int i = 0; i < parties; i++) {
#pragma omp task
      MEET(&together, parties);
    }
  }
  CHECK_EQUAL(together, parties);
}

static void task_is_taken_from_busy_producer(int size) {
  if (size == 1)
    return;
#pragma omp parallel
#pragma omp single
  for (int round = 0; round < 20; round++) {
    int started = 0;
#pragma omp task shared(started)
    count_up(&started);
    AWAIT(&started, 1);
#pragma omp taskwait
  }
}

static long fibonacci(int n) {
  long a, b;
  if (n < 2)
    return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static void taskwait_waits_for_children(int size) {
#pragma omp parallel
  if (omp_get_thread_num() >= size - 3)
    CHECK_EQUAL(fibonacci(17), 1597);
}

static void taskwait_ignores_grandchildren(int size) {
  int started = 0, released = 0;
  if (size < 3)
    return;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    {
#pragma omp task
      {
        count_up(&started);
        AWAIT(&released, 1);
      }
      AWAIT(&started, 1);
    }
    AWAIT(&started, 1);
#pragma omp taskwait
    count_up(&released);
  }
}

static void nested_groups(int depth) {
  int leaves = 0;
#pragma omp taskgroup
  {
    binary_tree(3, &leaves);
    for (int i = 0; i < 2 && depth; i++) {
#pragma omp task
      nested_groups(depth - 1);
    }
    binary_tree(2, &leaves);
  }
  CHECK_EQUAL(leaves, 12);
}

static void taskgroup_waits_for_descendants(int size) {
#pragma omp parallel
  nested_groups(size > 8 ? 1 : 5);
}

static void taskgroup_ignores_earlier_tasks(int size) {
  int started = 0, released = 0, leaves = 0;
  if (size == 1)
    return;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    {
      count_up(&started);
      AWAIT(&released, 1);
    }
    AWAIT(&started, 1);
#pragma omp taskgroup
    binary_tree(4, &leaves);
    CHECK_EQUAL(leaves, 16);
    count_up(&released);
  }
}

static void tasks_hold_parallel_regions(int size) {
  int leaves = 0;
  omp_set_max_active_levels(size > 3 ? 1 : 2);
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 10; i++) {
#pragma omp task
    {
      int own = 0;
      binary_tree(2, &leaves);
#pragma omp parallel num_threads(2)
#pragma omp masked
      binary_tree(3, &own);
      CHECK_EQUAL(own, 8);
      binary_tree(2, &leaves);
    }
  }
  CHECK_EQUAL(leaves, 80);
}

int main(void) {
  CHECK_EQUAL(fibonacci(12), 144);
  nested_groups(3);
  AT_TEAM_SIZES(each_task_runs_once, barriers_wait_for_descendants, worksharing_waits_for_tasks,
                late_tasks_are_shared_out, task_is_taken_from_busy_producer,
                taskwait_waits_for_children, taskwait_ignores_grandchildren,
                taskgroup_waits_for_descendants, taskgroup_ignores_earlier_tasks,
                tasks_hold_parallel_regions);
  omp_set_num_threads(HUGE_TEAM);
  each_task_runs_once(HUGE_TEAM);
  barriers_wait_for_descendants(HUGE_TEAM);
}
