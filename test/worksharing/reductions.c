// Reductions on parallel regions and loops, with every operator and shape of item, and scans.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <complex.h>

enum { TRIPS = 200 };

static void every_operator(int size) {
  long sum = size, product = 3;
  unsigned all = ~0U, any = 0, parity = 0;
  int both = 1, either = 0;
  signed char smallest = 100;
  float largest = -1;
  long double wide = 0;
  double complex turned = 1;
#pragma omp parallel for reduction(+ : sum, wide) reduction(* : product, turned)                   \
    reduction(& : all) reduction(| : any) reduction(^ : parity) reduction(&& : both)               \
    reduction(|| : either) reduction(min : smallest) reduction(max : largest)
  for (int i = 0; i < TRIPS; i++) {
    sum += i, wide += 0.5L;
    product *= i % 20 ? 1 : 2, turned *= i < 3 ? I : 1;
    all &= ~(1U << i % 16), any |= 1U << i % 24, parity ^= i + 1;
    both = both && i != 150, either = either || i == 77;
    smallest = 50 - i / 2 < smallest ? 50 - i / 2 : smallest;
    largest = i > largest ? i : largest;
  }
  CHECK(sum == size + TRIPS * (TRIPS - 1) / 2 && wide == 100);
  CHECK(product == 3 * 1024 && turned == -I);
  CHECK(all == 0xffff0000 && any == 0xffffff && parity == TRIPS);
  CHECK(!both && either && smallest == -49 && largest == TRIPS - 1);
}

// Every thread may read the result straight after the loop, and the next reduction follows at once.
static void results_are_there_after_the_loop(int size) {
  enum { ROUNDS = 40 };
  long waited[ROUNDS] = {0}, unwaited[ROUNDS] = {0};
#pragma omp parallel
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp for reduction(+ : unwaited[round]) schedule(dynamic) nowait
    for (int i = 0; i < 5; i++)
      unwaited[round] += size;
#pragma omp for reduction(+ : waited[round])
    for (int i = 0; i < TRIPS; i++)
      waited[round] += round;
    CHECK(waited[round] == TRIPS * round && unwaited[round] == 5 * size);
  }
}

static void reduction_waits_for_tasks(int size) {
  int sum = 0, tasks = 0;
#pragma omp parallel
  {
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < 3 * size; i++) {
      sum++;
#pragma omp task
      sched_yield(), count_up(&tasks);
    }
    CHECK(sum == 3 * size && read_count(&tasks) == sum);
  }
}

typedef struct {
  int value, where;
} located;
#pragma omp declare reduction(lowest:located : omp_out =                                           \
                                  omp_in.value < omp_out.value ? omp_in : omp_out)                 \
    initializer(omp_priv = omp_orig)

static void arrays_and_user_types(int size) {
  int length = size + 3, *part = calloc(length + 2, sizeof *part);
  static double whole[3000];
  located best = {1000, -1};
#pragma omp parallel reduction(+ : whole, part[1 : length]) reduction(lowest : best)
  {
    for (int i = 0; i < COUNT_OF(whole); i++)
      whole[i] += 1;
    for (int i = 1; i <= length; i++)
      part[i] += 2;
    best = (located){-omp_get_thread_num(), omp_get_thread_num()};
  }
  for (int i = 0; i < COUNT_OF(whole); whole[i++] = 0)
    CHECK_EQUAL(whole[i], size);
  CHECK_ALL(part + 1, length, 2 * size);
  CHECK(part[0] == 0 && part[length + 1] == 0 && best.where == size - 1);
  free(part);
}

static void inner_teams_reduce_at_once(int size) {
  long totals[LARGEST_TEAM] = {0}, total = 0;
  omp_set_max_active_levels(size > 8 ? 1 : 2);
#pragma omp parallel reduction(+ : total)
  for (int round = 0; round < 10; round++) {
    long *own = totals + omp_get_thread_num();
#pragma omp parallel for num_threads(3) reduction(+ : total, own[0])
    for (int i = 0; i < 9; i++)
      total++, own[0]++;
  }
  CHECK_EQUAL(total, 90 * size);
  CHECK_ALL(totals, size, 90);
}

static void scans(int size) {
  int inclusive[TRIPS], exclusive[TRIPS], sum = 0, before = 0, trips = TRIPS - size;
#pragma omp parallel for reduction(inscan, + : sum)
  for (int i = 0; i < trips; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    inclusive[i] = sum;
  }
#pragma omp parallel for reduction(inscan, + : before)
  for (int i = 0; i < trips; i++) {
    exclusive[i] = before;
#pragma omp scan exclusive(before)
    before += i;
  }
  for (int i = 0; i < trips; i++)
    CHECK(inclusive[i] == i * (i + 1) / 2 && exclusive[i] == i * (i - 1) / 2);
  CHECK_EQUAL(sum, trips * (trips - 1) / 2);
}

int main(void) {
  AT_TEAM_SIZES(every_operator, results_are_there_after_the_loop, reduction_waits_for_tasks,
                arrays_and_user_types, inner_teams_reduce_at_once, scans);
  omp_set_num_threads(HUGE_TEAM);
  every_operator(HUGE_TEAM);
  arrays_and_user_types(HUGE_TEAM);
}
