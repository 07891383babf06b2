// Memory is bounded whatever the shape in which tasks are made, and goes back after a burst.
// UNSUPPORTED: sanitizer, emulated
// NO-VALGRIND: its own memory counts too
// RUN: %compile
// RUN: for shape in producers_at_each_depth list_walks sets_then_readers burst; do \
// RUN:   for threads in 1 2; do env OMP_NUM_THREADS=$threads %run $shape || exit; done; done
// RUN: env OMP_NUM_THREADS=2 %run tall_doacross
#include "cases.h"
#include "process_status.h"
#include "team_sizes.h"

#include <unistd.h>

enum { TASKS = 150000, MEBIBYTE = 1 << 20 };
static int done;

static void check_peak(void) { CHECK(peak_memory() < 40L * MEBIBYTE); }

// Slow enough that a thief cannot keep up.
static void work(void) {
  for (volatile int i = 0; i < 300; i++) {
  }
  count_up(&done);
}

static void produce(int depth, int has_grandchildren) {
  if (depth) {
#pragma omp task
    produce(depth - 1, has_grandchildren);
#pragma omp taskwait
    return;
  }
  for (int i = 0; i < TASKS; i++) {
#pragma omp task
    if (has_grandchildren) {
#pragma omp task
      work();
    } else {
      work();
    }
  }
}

static void producers_at_each_depth(void) {
  for (int depth = 30; depth <= 32; depth++)
#pragma omp parallel
#pragma omp single
    produce(depth, depth % 2 == 0);
  CHECK_EQUAL(done, 3 * TASKS);
  check_peak();
}

static void walk(int left, int works_first) {
  if (!left)
    return;
  for (int step = 0; step < 2; step++) {
#pragma omp task
    step == works_first ? walk(left - 1, works_first) : work();
  }
}

// With two threads each step is stolen, and starts while the one before it is still running.
static void walk_side_by_side(int left, int *started) {
  int steps = count_up(started) + 1;
  if (!left)
    return;
#pragma omp task
  walk_side_by_side(left - 1, started);
  if (omp_get_num_threads() > 1 && omp_get_num_procs() > 1)
    for (int polls = 0; polls < 20000 && read_count(started) == steps; polls++) {
    }
}

static void list_walks(void) {
  int started = 0;
#pragma omp parallel
  {
#pragma omp single
    walk(2 * TASKS, 0);
#pragma omp single
#pragma omp taskgroup
    walk(2 * TASKS, 1);
#pragma omp single
    walk_side_by_side(2 * TASKS, &started);
  }
  CHECK(done == 4 * TASKS && started == 2 * TASKS + 1);
  check_peak();
}

static void sets_then_readers(void) {
  enum { GROUP = 3000 };
  int total = 0;
#pragma omp parallel
#pragma omp single
  {
    omp_event_handle_t start = 0;
#pragma omp task detach(start) depend(out : total)
    work();
    for (int i = 0; i < 4 * GROUP; i++)
      if (i / GROUP % 2) {
#pragma omp task depend(in : total)
        CHECK_EQUAL(total, (i / GROUP + 1) / 2 * GROUP);
      } else {
#pragma omp task depend(mutexinoutset : total)
        total++;
      }
    omp_fulfill_event(start);
  }
  CHECK_EQUAL(total, 2 * GROUP);
  check_peak();
}

// Nothing can start before the event is fulfilled, so all the tasks exist at once.
static void burst(void) {
  static unsigned char cells[TASKS];
  long before = resident_memory();
  for (int creator = 0; creator < omp_get_max_threads(); creator++) {
    long at_height = 0;
#pragma omp parallel
    if (omp_get_thread_num() == creator) {
      omp_event_handle_t start = 0;
#pragma omp task detach(start) depend(out : done)
      work();
      for (int i = 0; i < 60000; i++) {
#pragma omp task depend(in : done) depend(out : cells[i])
        cells[i]++;
      }
      at_height = resident_memory();
      omp_fulfill_event(start);
    }
    CHECK(at_height - before > 25L * MEBIBYTE);
    CHECK_ALL(cells, 60000, creator + 1);
    for (int patience = 3000; resident_memory() - before > 16L * MEBIBYTE; usleep(10000))
      CHECK(--patience > 0);
  }
}

static void tall_doacross(void) {
  enum { ROWS = 1000000 };
  long column[8] = {0};
#pragma omp parallel for ordered(2) schedule(static)
  for (long i = 0; i < ROWS; i++)
    for (int j = 0; j < 8; j++) {
#pragma omp ordered depend(sink : i - 1, j)
      column[j] += column[j] == i;
#pragma omp ordered depend(source)
    }
  CHECK_ALL(column, 8, ROWS);
  check_peak();
}

MAIN_OF_CASES(CASE(producers_at_each_depth), CASE(list_walks), CASE(sets_then_readers), CASE(burst),
              CASE(tall_doacross))
