// gcc calls the runtime for target constructs even without a device, and they run on the host.
// REQUIRES: gcc
// RUN: %compile -foffload=disable
// RUN: %run
#include "team_sizes.h"

#include <stdint.h>

static void data_constructs_share_memory(void) {
  int values[8] = {0}, *pointer = values;
#pragma omp target enter data map(to : values)
#pragma omp target data map(tofrom : pointer[0 : 8]) use_device_ptr(pointer)
  {
    CHECK(pointer == values);
#pragma omp target is_device_ptr(pointer)
    pointer[3] = omp_is_initial_device();
#pragma omp target update from(values)
  }
#pragma omp target exit data map(from : values)
  CHECK_EQUAL(values[3], 1);
}

static void firstprivate_items_are_copies(void) {
  struct {
    _Alignas(128) int cells[50];
  } block = {{7}};
  int scalar = 5, seen[2] = {0};
  for (int i = 0; i < 2; i++) {
#pragma omp target firstprivate(block) map(from : seen[i]) nowait
    {
      volatile uintptr_t address = (uintptr_t)&block;
      CHECK_EQUAL(address % 128, 0);
      seen[i] = block.cells[0]++ + scalar++;
    }
    block.cells[0] += 10;
  }
#pragma omp taskwait
  CHECK(seen[0] == 12 && seen[1] == 22 && block.cells[0] == 27 && scalar == 5);
}

static void region_is_a_new_initial_thread(int size) {
#pragma omp parallel
  if (omp_get_thread_num() >= size - 2) {
    int own = omp_get_thread_num(), members = 0, trips = 0;
#pragma omp target map(tofrom : members, trips)
    {
      CHECK(omp_get_level() == 0 && omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
#pragma omp for schedule(dynamic)
      for (int i = 0; i < 10; i++)
        trips++;
#pragma omp parallel num_threads(3)
      count_up(&members);
    }
    CHECK(members == 3 && trips == 10 && omp_get_thread_num() == own);
  }
}

static void teams_cover_their_loop(int size) {
  int sum = 0, visits[LARGEST_TEAM] = {0};
#pragma omp target teams distribute parallel for num_teams(size) thread_limit(2) reduction(+ : sum)
  for (int i = 1; i <= 100; i++)
    sum += omp_get_num_threads() <= 2 ? i : 0;
#pragma omp target teams num_teams(size) map(tofrom : visits)
  visits[omp_get_team_num()] += omp_get_num_teams();
  CHECK_EQUAL(sum, 5050);
  CHECK_ALL(visits, size, size);
}

static void dependences_order_target_tasks(int size) {
  int next = 0;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 3 * (20 + size); i += 3) {
#pragma omp target nowait depend(inout : next) map(tofrom : next)
    CHECK_EQUAL(next++, i);
#pragma omp target update to(next) nowait depend(inout : next)
#pragma omp task depend(inout : next)
    CHECK_EQUAL(next++, i + 1);
    if (i % 2) {
#pragma omp target depend(inout : next) map(tofrom : next)
      CHECK_EQUAL(next++, i + 2);
    } else {
#pragma omp target enter data map(to : next) depend(in : next)
      CHECK_EQUAL(next++, i + 2);
    }
  }
  CHECK_EQUAL(next, 3 * (20 + size));
}

int main(void) {
  data_constructs_share_memory();
  firstprivate_items_are_copies();
  AT_TEAM_SIZES(region_is_a_new_initial_thread, teams_cover_their_loop,
                dependences_order_target_tasks);
}
