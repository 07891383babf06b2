// Tasks, task loops, task reductions and detached tasks in kernels.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run
#include "expect.h"

TEST(tasks_in_every_thread) {
  int total = 0;
#pragma omp target teams num_teams(4) map(total)
#pragma omp parallel num_threads(50)
  {
    int value = 1, me = omp_get_thread_num();
    EXPECT(!omp_in_explicit_task());
#pragma omp task shared(value) depend(out : value)
    {
      EXPECT(omp_in_explicit_task() && !omp_in_final());
      omp_set_num_threads(3);
      value += me;
    }
#pragma omp task shared(value) depend(inout : value) final(true) if (me % 2) priority(1)
    {
#pragma omp task shared(value)
      value *= omp_in_final() ? 2 : 0;
    }
#pragma omp taskwait depend(in : value)
    EXPECT(value == 2 * (me + 1) && omp_get_max_threads() != 3);
#pragma omp task untied shared(total)
    {
      // No local variable: on a GPU, clang loses their values where an untied task yields.
#pragma omp atomic
      total++;
#pragma omp taskyield
#pragma omp atomic
      total++;
    }
  }
  EXPECT(total == 4 * 50 * 2);
}

static int count_down(int depth) {
  int below = 0;
#pragma omp task shared(below)
  below = depth > 1 ? count_down(depth - 1) : 0;
#pragma omp taskwait
  return below + 1;
}

// More than the 1 KiB of stack that NVIDIA's driver gives a recursive kernel.
TEST(tasks_nest_deeply) {
#pragma omp target parallel
  EXPECT(count_down(12) == 12);
}

// Each task counts its own iterations, so the ones that see zero are the tasks.
#define COUNT_TASKS(expected, ...)                                                                 \
  tasks = 0, sum = 0;                                                                              \
  PRAGMA(omp taskloop firstprivate(seen) lastprivate(last) shared(tasks, sum) __VA_ARGS__)         \
  for (int i = 100; i > 0; i -= 2) {                                                               \
    PRAGMA(omp atomic)                                                                             \
    tasks += seen++ == 0;                                                                          \
    PRAGMA(omp atomic)                                                                             \
    sum += i;                                                                                      \
    last = i;                                                                                      \
  }                                                                                                \
  EXPECT(tasks == (expected) && sum == 2550 && last == 2);

TEST(task_loops) {
#pragma omp target
  {
    int tasks, sum, seen = 0, last = 0;
    COUNT_TASKS(7, num_tasks(7))
    COUNT_TASKS(50, num_tasks(80))
    COUNT_TASKS(5, grainsize(10))
    COUNT_TASKS(1, grainsize(99))
  }
}

TEST(task_reductions) {
  int sum = 5;
#pragma omp target map(sum)
  {
#pragma omp taskgroup task_reduction(+ : sum)
    for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : sum)
      sum += i;
    }
#pragma omp taskloop reduction(+ : sum) num_tasks(3)
    for (int i = 0; i < 10; i++)
      sum += 100;
  }
  EXPECT(sum == 5 + 45 + 1000);
}

TEST(dependents_wait_for_the_event) {
#pragma omp target parallel num_threads(40)
  {
    int step = 0, other = 0;
    omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : step) shared(step)
    step = 1;
#pragma omp task depend(inout : step) shared(step)
    step *= 10;
#pragma omp task depend(in : step) shared(step)
    EXPECT(step == 20);
#pragma omp task depend(out : other) shared(step)
    {
      step++;
      omp_fulfill_event(event);
    }
#pragma omp taskwait
    EXPECT(step == 20 && other == 0);
  }
}

TEST(taskwait_waits_for_another_thread) {
  omp_event_handle_t shared_event = 0;
  int is_fulfilled = 0;
#pragma omp target parallel num_threads(128) map(shared_event, is_fulfilled)
  {
    if (omp_get_thread_num() == 0) {
      omp_event_handle_t event = 0;
#pragma omp task detach(event)
      EXPECT(omp_in_explicit_task());
#pragma omp atomic write
      shared_event = event;
#pragma omp taskwait
      EXPECT(is_fulfilled);
    } else if (omp_get_thread_num() == 64) {
      omp_event_handle_t event = 0;
      while (!event) {
#pragma omp atomic read
        event = shared_event;
      }
      for (double start = omp_get_wtime(); omp_get_wtime() < start + 1e-3;)
        ;
      is_fulfilled = 1;
      omp_fulfill_event(event);
    }
  }
}
