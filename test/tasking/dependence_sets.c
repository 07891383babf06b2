// inoutset, omp_all_memory and taskwait nowait, which gcc 12 does not know.
// REQUIRES: clang
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

enum { IN, INOUTSET, MUTEXINOUTSET, OUT, ALL_MEMORY, KINDS };
enum { CELLS = 3 };

// A run of tasks of one kind on a cell must start after all the tasks before that run, and end
// before any task after it.
static void runs_of_each_kind_are_ordered(int size) {
  int finished[CELLS] = {0}, created[CELLS] = {0}, before_run[CELLS] = {0}, last_kind[CELLS] = {0};
  unsigned seed = size;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 1500; i++) {
    int cell = next_random(&seed) % CELLS, kind = next_random(&seed) % KINDS;
    int *done = finished + cell;
    if (kind == ALL_MEMORY) {
      int total = created[0] + created[1] + created[2];
#pragma omp task depend(inout : omp_all_memory) depend(in : done[0]) if (i % 4)
      CHECK_EQUAL(finished[0] + finished[1] + finished[2], total);
      continue;
    }
    for (int member = next_random(&seed) % 3; member >= 0; member--) {
      if (kind != last_kind[cell] || kind == OUT)
        before_run[cell] = created[cell];
      last_kind[cell] = kind;
      created[cell]++;
      int least = before_run[cell];
#define MEMBER CHECK((sched_yield(), count_up(done)) >= least)
      if (kind == IN) {
#pragma omp task depend(in : done[0])
        MEMBER;
      } else if (kind == INOUTSET) {
#pragma omp task depend(inoutset : done[0])
        MEMBER;
      } else if (kind == MUTEXINOUTSET) {
#pragma omp task depend(mutexinoutset : done[0])
        MEMBER;
      } else {
#pragma omp task depend(out : done[0])
        MEMBER;
      }
    }
  }
  for (int cell = 0; cell < CELLS; cell++)
    CHECK_EQUAL(finished[cell], created[cell]);
}

static void inoutset_members_run_together(int size) {
  int together = 0, parties = size < 3 ? size : 3;
#pragma omp parallel
#pragma omp single
  {
    for (int i = 0; i < parties; i++) {
#pragma omp task depend(inoutset : together)
      MEET(&together, parties);
    }
#pragma omp task depend(in : together)
    CHECK_EQUAL(together, parties);
  }
}

static void all_memory_precedes_addresses_not_yet_seen(int size) {
  int cells[LARGEST_TEAM] = {0};
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : omp_all_memory)
    for (int i = 0; i < size; i++)
      sched_yield(), cells[i] = 1;
    for (int i = 0; i < size; i++) {
#pragma omp task depend(in : cells[i])
      CHECK_EQUAL(cells[i], 1);
    }
  }
}

static void taskwait_nowait_passes_the_order_on(int size) {
  int first = 0, link = 0, creator_went_on = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : first)
    {
      if (size > 1)
        AWAIT(&creator_went_on, 1);
      first = 1;
    }
#pragma omp taskwait depend(in : first) depend(out : link) nowait
    count_up(&creator_went_on);
#pragma omp task depend(inout : link)
    link = first;
  }
  CHECK_EQUAL(link, 1);
}

int main(void) {
  AT_TEAM_SIZES(runs_of_each_kind_are_ordered, inoutset_members_run_together,
                all_memory_precedes_addresses_not_yet_seen, taskwait_nowait_passes_the_order_on);
}
