// Cancelling ends a region, loop, sections or taskgroup early, and leaves the next one whole.
// RUN: %compile
// RUN: env OMP_CANCELLATION=true %run
// RUN: %run
// RUN: env OMP_CANCELLATION=true TOMTE_TEST_MANY_CPUS=1 %run
#include "pretend_cpus.h"
#include "team_sizes.h"

#include <unistd.h>

enum { TRIPS = 500 };
static int enabled;

// Spins on a cancellation point, which is left by a jump if cancellation is on.
#define UNTIL_CANCELLED(point)                                                                     \
  for (double limit = omp_get_wtime() + 30; enabled; sched_yield()) {                              \
    _Pragma(point) CHECK(omp_get_wtime() < limit);                                                 \
  }

static void next_region_is_whole(int size) {
  int visits = 0;
#pragma omp parallel
  {
#pragma omp cancel parallel if (size < 0)
#pragma omp for schedule(dynamic)
    for (int i = 0; i < TRIPS; i++) {
#pragma omp cancellation point for
      count_up(&visits);
#pragma omp cancel for if (size < 0)
    }
#pragma omp single
    count_up(&visits);
#pragma omp barrier
#pragma omp task
    count_up(&visits);
  }
  CHECK_EQUAL(visits, TRIPS + 1 + size);
}

// The others are spinning, or asleep in a barrier, or in loops that the canceller never reaches.
static void cancel_region(int size) {
  for (int round = 0; round < 6; round++) {
    int survivors = 0;
#pragma omp parallel
    {
      if (omp_get_thread_num() == (round % 2 ? size - 1 : 0)) {
        usleep(round < 2 ? 0 : 2000);
#pragma omp cancel parallel
      }
      if (round % 3 == 0)
        UNTIL_CANCELLED("omp cancellation point parallel")
      if (round % 3 == 1) {
#pragma omp single nowait
        sched_yield();
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 10; i++)
          sched_yield();
      }
      for (int loop = 0; round % 3 == 2 && loop < 10; loop++) {
#pragma omp for ordered(1) schedule(dynamic) nowait
        for (int i = 0; i < 3; i++) {
#pragma omp ordered depend(sink : i - 1)
#pragma omp ordered depend(source)
        }
      }
#pragma omp barrier
      count_up(&survivors);
    }
    CHECK_EQUAL(survivors, enabled ? 0 : size);
    next_region_is_whole(size);
  }
}

static void cancel_loops(int size) {
  int finished = 0, later = 0;
#pragma omp parallel
  for (int round = 1; round <= 4; round++) {
    omp_set_schedule(round % 2 ? omp_sched_dynamic : omp_sched_guided, 1);
#pragma omp for
    for (int i = 0; i < TRIPS; i++) {
#pragma omp cancel for if (i == 0)
      UNTIL_CANCELLED("omp cancellation point for")
      count_up(&finished);
    }
#pragma omp for schedule(monotonic : runtime)
    for (int i = 0; i < TRIPS; i++) {
#pragma omp cancel for if (i == 0)
      UNTIL_CANCELLED("omp cancellation point for")
      count_up(&finished);
    }
#pragma omp for schedule(dynamic)
    for (int i = 0; i < TRIPS; i++) {
#pragma omp cancel for
      count_up(&finished);
    }
#pragma omp for schedule(dynamic)
    for (int i = 0; i < TRIPS; i++) {
#pragma omp cancel for if (size < 0)
      count_up(&later);
    }
    CHECK_EQUAL(read_count(&later), round * TRIPS);
  }
  CHECK_EQUAL(finished, enabled ? 0 : 12 * TRIPS);
  next_region_is_whole(size);
}

static void cancel_sections(int size) {
  int finished = 0, after = 0;
#pragma omp parallel
  {
#pragma omp sections
    {
      {
#pragma omp cancel sections
        count_up(&finished);
      }
#pragma omp section
      {
        UNTIL_CANCELLED("omp cancellation point sections")
        count_up(&finished);
      }
    }
    count_up(&after);
  }
  CHECK(finished == (enabled ? 0 : 2) && after == size);
  next_region_is_whole(size);
}

static void cancel_taskgroup(int size) {
  int order = 0, discarded = 0, outside = 0;
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup
  {
#pragma omp taskgroup
    {
#pragma omp task depend(out : order)
      {
        order++;
#pragma omp cancel taskgroup
        order++;
      }
      for (int i = 0; i < 100; i++) {
#pragma omp task depend(in : order)
        count_up(&discarded);
      }
#pragma omp task depend(in : order)
      UNTIL_CANCELLED("omp cancellation point taskgroup")
    }
    for (int i = 0; i < size; i++) {
#pragma omp task depend(inout : order)
      {
#pragma omp cancellation point taskgroup
        count_up(&outside);
      }
    }
  }
  CHECK(order == (enabled ? 1 : 2) && discarded == (enabled ? 0 : 100) && outside == size);
}

static void running_task_sees_cancelled_group(int size) {
  int started = 0, finished = 0;
  if (size == 1)
    return;
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup
  {
#pragma omp task
    {
      count_up(&started);
      UNTIL_CANCELLED("omp cancellation point taskgroup")
      count_up(&finished);
    }
    AWAIT(&started, 1);
#pragma omp task
    {
#pragma omp cancel taskgroup
    }
  }
  CHECK_EQUAL(finished, !enabled);
}

static void inner_cancel_spares_the_outer_region(int size) {
  int survivors = 0;
  omp_set_max_active_levels(size > 3 ? 1 : 2);
#pragma omp parallel
  {
#pragma omp parallel num_threads(2)
    {
#pragma omp cancel parallel
    }
#pragma omp barrier
#pragma omp cancel parallel if (size < 0)
    count_up(&survivors);
  }
  CHECK_EQUAL(survivors, size);
}

int main(void) {
  enabled = omp_get_cancellation();
  CHECK_EQUAL(enabled, getenv("OMP_CANCELLATION") != NULL);
  AT_TEAM_SIZES(cancel_region, cancel_loops, cancel_sections, cancel_taskgroup,
                running_task_sees_cancelled_group, inner_cancel_spares_the_outer_region);
}
