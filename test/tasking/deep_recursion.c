// Each task makes the next, to a great depth. Where no level waits for its child, the default
// stack must do for any depth.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

static int reached;

static int nested(int left) {
  int below = 0;
  if (left == 0)
    return 0;
#pragma omp task shared(below)
  below = nested(left - 1);
#pragma omp taskwait
  return below + 1;
}

static void relay(int left) {
  if (left == 0)
    return;
  reached++;
#pragma omp task
  relay(left - 1);
}

// The queue is full, which is when a runtime runs new tasks at once.
static void relay_behind_other_tasks(int length) {
  int others = 0;
#pragma omp taskgroup
  {
    for (int i = 0; i < 2000; i++) {
#pragma omp task shared(others)
      count_up(&others);
    }
    relay(length);
  }
  CHECK_EQUAL(others, 2000);
}

int main(void) {
  enum { DEPTH = 5000, LENGTH = 300000 };
  for (int size = 1; size <= 2; size++) {
    reached = 0;
#pragma omp parallel num_threads(size)
    {
#pragma omp single
      CHECK_EQUAL(nested(DEPTH), DEPTH);
#pragma omp single
      relay(LENGTH);
#pragma omp single
      relay_behind_other_tasks(LENGTH);
    }
    CHECK_EQUAL(reached, 2 * LENGTH);
  }
  reached = 0;
  relay_behind_other_tasks(LENGTH);
  CHECK_EQUAL(reached, LENGTH);
}
