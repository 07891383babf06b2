// single, copyprivate, masked, sections and scope.
// gcc takes its own code for lastprivate(conditional) to read an unset variable.
// RUN: %compile %if clang %{ -fopenmp-version=52 %} %else %{ -Wno-maybe-uninitialized %}
// RUN: %run
#include "team_sizes.h"

#include <unistd.h>

enum { ROUNDS = 50 };

static void single_runs_once_and_waits(int size) {
  int waited = 0, unwaited[ROUNDS] = {0};
#pragma omp parallel
  {
    for (int round = 1; round <= ROUNDS; round++) {
#pragma omp single
      count_up(&waited);
      int seen = read_count(&waited);
      CHECK(seen == round || seen == round + 1);
    }
    if (omp_get_thread_num() == size / 2)
      usleep(1000);
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single nowait
      unwaited[round]++;
    }
  }
  CHECK_EQUAL(waited, ROUNDS);
  CHECK_ALL(unwaited, ROUNDS, 1);
}

static int broadcast;
#pragma omp threadprivate(broadcast)

static void copy_to_all(int round) {
  int scalar = -1, array[100] = {0};
#pragma omp single copyprivate(scalar, array, broadcast)
  {
    scalar = round, broadcast = -round;
    for (int i = 0; i < 100; i++)
      array[i] = 2 * round;
  }
  CHECK(scalar == round && broadcast == -round);
  CHECK_ALL(array, 100, 2 * round);
}

static void copyprivate_reaches_everyone(int size) {
#pragma omp parallel
  for (int round = size; round < size + ROUNDS; round++)
    copy_to_all(round);
}

static void masked_picks_its_thread(int size) {
  int runs[LARGEST_TEAM + 1] = {0}, primary = 0;
#pragma omp parallel
  {
#pragma omp masked
    primary += 1 + omp_get_thread_num();
    for (int chosen = 0; chosen <= size; chosen++) {
#pragma omp masked filter(chosen)
      runs[chosen] += 1 + (omp_get_thread_num() != chosen);
    }
  }
  CHECK(primary == 1 && runs[size] == 0);
  CHECK_ALL(runs, size, 1);
}

static int last_section, last_set, section_sum;

static void five_sections(int *runs) {
#pragma omp sections lastprivate(last_section) lastprivate(conditional : last_set)                 \
    reduction(+ : section_sum)
  {
    runs[0]++, last_section = last_set = 0, section_sum += 1;
#pragma omp section
    runs[1]++, last_section = last_set = 1, section_sum += 2;
#pragma omp section
    {
      runs[2]++, last_section = 2, section_sum += 3;
      last_set = 2;
    }
#pragma omp section
    runs[3]++, last_section = 3, section_sum += 4;
#pragma omp section
    runs[4]++, last_section = 4, section_sum += 5;
  }
}

static void each_section_runs_once(int size) {
  int runs[5] = {0}, unwaited[ROUNDS][2] = {0}, combined[2] = {0};
  section_sum = 0;
#pragma omp parallel
  {
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp sections nowait
      {
        unwaited[round][0]++;
#pragma omp section
        unwaited[round][1]++;
      }
    }
    for (int round = 0; round < 10; round++)
      five_sections(runs);
  }
  CHECK(last_section == 4 && last_set == 2 && section_sum == 150);
  CHECK_ALL(runs, 5, 10);
  for (int round = 0; round < ROUNDS; round++)
    CHECK_ALL(unwaited[round], 2, 1);
#pragma omp parallel sections
  {
    combined[0] += size;
#pragma omp section
    combined[1] += size;
  }
  CHECK_ALL(combined, 2, size);
}

static void scope_reduces(int size) {
  int sum = 0, scratch = 7;
#pragma omp parallel
  {
#pragma omp scope reduction(+ : sum) private(scratch)
    scratch = 2, sum += scratch;
    CHECK(sum == 2 * size && scratch == 7);
#ifndef __clang__ // clang 22 takes no task modifier here
#pragma omp barrier
#pragma omp scope reduction(task, + : sum)
    for (int round = 0; round < 40; round++) { // the scope's memory outlasts many constructs
#pragma omp for schedule(dynamic) nowait
      for (int i = 0; i < size; i++) {
#pragma omp task in_reduction(+ : sum)
        sum++;
      }
    }
    CHECK_EQUAL(sum, 42 * size);
#endif
  }
}

int main(void) {
  int runs[5] = {0};
  copy_to_all(3);
  five_sections(runs);
  CHECK_ALL(runs, 5, 1);
  AT_TEAM_SIZES(single_runs_once_and_waits, copyprivate_reaches_everyone, masked_picks_its_thread,
                each_section_runs_once, scope_reduces);
}
