// Loops that overlap, balance, nest, collapse, or are combined with their parallel region.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <unistd.h>

enum { TRIPS = 90 };

// Half of an even share, rounded down, for libomp. A whole one, rounded up, for libgomp.
static int first_guided_chunk(int size) {
  int share = IS_CLANG ? TRIPS / (2 * size) : (TRIPS - 1) / size + 1;
  return share > 1 ? share : 1;
}

// Thread 0 starts late, so the others are many loops ahead of it.
static void many_loops_in_flight(int size) {
  enum { ROUNDS = 40 };
  static int visits[ROUNDS][TRIPS], singles[ROUNDS];
  omp_set_schedule(omp_sched_dynamic, 2);
#pragma omp parallel
  for (int round = 0; round < ROUNDS; round++) {
    if (round % 20 == 0 && omp_get_thread_num() == 0)
      usleep(3000);
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < TRIPS; i++)
      count_up(&visits[round][i]);
#pragma omp single nowait
    singles[round] += size;
#pragma omp for schedule(guided) nowait
    for (int i = TRIPS - 1; i >= 0; i--)
      count_up(&visits[round][i]);
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < size - LARGEST_TEAM; i++)
      CHECK(!"an empty loop ran");
#pragma omp for schedule(monotonic : runtime) nowait
    for (int i = 0; i < TRIPS; i++)
      count_up(&visits[round][i]);
  }
  for (int round = 0; round < ROUNDS; singles[round++] = 0) {
    CHECK_EQUAL(singles[round], size);
    for (int i = 0; i < TRIPS; visits[round][i++] = 0)
      CHECK_EQUAL(visits[round][i], 3);
  }
}

// Threads drop out of the team, and come back some loops later.
static void team_changes_between_loops(int size) {
  for (int round = 0; round < 80; round++) {
    int visits[TRIPS] = {0};
    omp_set_schedule(round % 2 ? omp_sched_dynamic : omp_sched_guided, 1);
#pragma omp parallel for schedule(runtime) num_threads(round / 20 % 2 ? 2 : size)
    for (int i = 0; i < TRIPS; i++)
      count_up(&visits[i]);
    CHECK_ALL(visits, TRIPS, 1);
  }
}

static void others_take_the_share_of_a_late_thread(int size) {
  for (omp_sched_t kind = omp_sched_dynamic; kind <= omp_sched_guided; kind++) {
    int done = 0;
    omp_set_schedule(kind, 1);
#pragma omp parallel
    {
      if (size > 1 && omp_get_thread_num() == size - 1)
        AWAIT(&done, TRIPS);
#pragma omp for schedule(nonmonotonic : runtime)
      for (int i = 0; i < TRIPS; i++)
        count_up(&done);
    }
    CHECK_EQUAL(done, TRIPS);
  }
}

static void others_take_what_follows_a_slow_iteration(int size) {
  for (omp_sched_t kind = omp_sched_dynamic; kind <= omp_sched_guided; kind++) {
    int done = 0, last = -1;
    int first_chunk = kind == omp_sched_guided ? first_guided_chunk(size) : 1;
    omp_set_schedule(kind, 1);
#pragma omp parallel for schedule(nonmonotonic : runtime) lastprivate(last)
    for (int i = 0; i < TRIPS; i++) {
      if (i == 0 && size > 1)
        AWAIT(&done, TRIPS - first_chunk);
      count_up(&done);
      last = i;
    }
    CHECK(done == TRIPS && last == TRIPS - 1);
  }
}

// A large chunk that was left until the end would unbalance the loop.
static void slow_guided_chunks_go_largest_first(int size) {
  int done = 0;
#pragma omp parallel num_threads(size > 8 ? 8 : size)
  {
    if (omp_get_thread_num() > 0)
      AWAIT(&done, TRIPS);
#pragma omp for schedule(guided)
    for (int i = 0; i < TRIPS; i++) {
      usleep(20);
      CHECK_EQUAL(count_up(&done), i);
    }
  }
}

static int highest;

static void find_highest_multiple(int factor) {
#pragma omp for schedule(dynamic, 2) lastprivate(conditional : highest)
  for (int i = 0; i < TRIPS; i++)
    if (i % factor == 0)
      highest = i;
}

// Whoever runs the last iteration may go on to take earlier ones, and must still keep its value.
static void lastprivate_survives_stealing(int size) {
  int last = 0;
#pragma omp parallel
  for (int round = 0; round < 200 / size; round++) {
#pragma omp for schedule(dynamic) lastprivate(last)
    for (int i = 0; i < TRIPS; i++) {
      if (i < 3)
        sched_yield();
      last = round + i;
    }
    CHECK_EQUAL(last, round + TRIPS - 1);
#pragma omp barrier
  }
#pragma omp parallel
  find_highest_multiple(25);
  CHECK_EQUAL(highest, 75);
  highest = 0;
}

static void equal_static_loops_match(int size) {
  int owner[TRIPS];
#pragma omp parallel
  {
#pragma omp for schedule(static) nowait
    for (int i = 0; i < TRIPS; i++)
      owner[i] = omp_get_thread_num();
#pragma omp for schedule(static)
    for (unsigned long i = size; i < TRIPS + (unsigned long)size; i++)
      CHECK_EQUAL(owner[i - size], omp_get_thread_num());
  }
}

static long orphaned_sum(int trips) {
  static _Thread_local long own;
  own = 0;
#pragma omp for schedule(dynamic, 3)
  for (int i = 1; i <= trips; i++)
    own += i;
  return own;
}

// The inner loop must leave the outer one's place alone, whether its region is active or not.
static void loops_inside_loops(int size) {
  long total = 0;
  omp_set_max_active_levels(size > 3 ? 1 : 2);
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
  for (int i = 0; i < 30; i++) {
#pragma omp parallel num_threads(1 + i % 3) reduction(+ : total)
    total += orphaned_sum(20);
  }
  CHECK_EQUAL(total, 30 * 210);
}

static void combined_and_collapsed(int size) {
  int cells[TRIPS] = {0}, row = -1, column = -1, stepped = 3;
  omp_set_schedule(omp_sched_guided, size);
#pragma omp parallel for schedule(guided, 2) collapse(2) lastprivate(row, column)
  for (row = 0; row < 9; row++)
    for (column = 18; column >= 0; column -= 2)
      cells[row * 10 + column / 2]++;
  CHECK(row == 9 && column == -2);
#pragma omp parallel for schedule(runtime) linear(stepped : 2)
  for (int i = 0; i < TRIPS; i++) {
    cells[i] += stepped == 3 + 2 * i;
    stepped += 2;
  }
#pragma omp parallel for simd schedule(dynamic, 8)
  for (int *cell = cells; cell < cells + TRIPS; cell++)
    ++*cell;
#pragma omp parallel loop
  for (int i = 0; i < TRIPS; i++)
    cells[i]++;
  CHECK_ALL(cells, TRIPS, 4);

  int triangle = 0;
#pragma omp parallel for collapse(2) reduction(+ : triangle)
  for (int i = 0; i < 20; i++)
    for (int j = i; j < 20; j++)
      triangle++;
  CHECK_EQUAL(triangle, 210);
}

int main(void) {
  CHECK_EQUAL(orphaned_sum(100), 5050);
  AT_TEAM_SIZES(many_loops_in_flight, team_changes_between_loops,
                slow_guided_chunks_go_largest_first, others_take_the_share_of_a_late_thread,
                others_take_what_follows_a_slow_iteration, lastprivate_survives_stealing,
                equal_static_loops_match, loops_inside_loops, combined_and_collapsed);
}
