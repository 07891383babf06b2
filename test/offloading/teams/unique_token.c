// Every thread of a league takes team * limit + thread as its private slot.
// Slots must be unique, their plain counters must add up exactly, and the
// league must have the size asked for. Arguments: teams, thread limit.
// RUN: %compile
// RUN: %run 2 1 | FileCheck %s
// RUN: %run 4 4 | FileCheck %s
// RUN: %run 64 2 | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %run 7 3 | FileCheck %s
// RUN: env KMP_TEAMS_THREAD_LIMIT=128 %run 64 2 | FileCheck %s
// CHECK: PASS
#include "check.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORK = 1000000 };

int main(int argc, char **argv) {
  int teams = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 4,
      limit = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 4;
  int slots = teams * limit, got = 0, outside = 0;
  int *owners = calloc(slots, sizeof *owners);
  long *count = calloc(slots, sizeof *count);
  CHECK(owners && count);

#pragma omp target teams num_teams(teams) thread_limit(limit)                                      \
    map(tofrom : owners[0 : slots], count[0 : slots], got, outside)
#pragma omp parallel num_threads(limit)
  {
    int team = omp_get_team_num(), me = omp_get_thread_num();
    int league = omp_get_num_teams(), width = omp_get_num_threads();
    if (team == 0 && me == 0)
      got = league;
    if (team >= teams || me >= limit) {
#pragma omp atomic
      outside++;
    } else {
      int slot = team * limit + me;
#pragma omp atomic
      owners[slot]++;
      for (int i = team + me * league; i < WORK; i += league * width)
        count[slot]++;
    }
  }

  long sum = 0;
  int shared = 0;
  for (int s = 0; s < slots; s++) {
    sum += count[s];
    shared += owners[s] > 1;
  }
  free(owners);
  free(count);
  if (sum != WORK || shared || outside || got != teams) {
    printf("FAIL: sum %ld, %d shared slots, %d out of range, %d of %d teams\n", sum, shared,
           outside, got, teams);
    return 1;
  }
  puts("PASS");
  return 0;
}
