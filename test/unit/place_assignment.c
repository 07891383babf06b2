// places_assign obeys the specification's rules for every small team and partition.
#include "check.h"
#include "settings/places.h"

enum { MOST = 13, FIRST = 3 };

static int steps_from(struct placement primary, int place) {
  return (place - primary.place + primary.count) % primary.count;
}

// Consecutive threads share consecutive places, and no place has two more than another.
static void check_runs(struct placement primary, enum proc_bind policy, int size) {
  int threads_at[MOST] = {0};
  for (int number = 0, previous = 0; number < size; number++) {
    struct placement got = places_assign(primary, policy, size, number);
    int steps = steps_from(primary, got.place);
    CHECK(number == 0 ? steps == 0 : steps == previous || steps == previous + 1);
    CHECK_EQUAL(got.first, policy == BIND_SPREAD ? got.place : primary.first);
    CHECK_EQUAL(got.count, policy == BIND_SPREAD ? 1 : primary.count);
    threads_at[previous = steps]++;
  }
  for (int place = 0; place < primary.count; place++)
    CHECK(threads_at[place] == size / primary.count ||
          threads_at[place] == (size - 1) / primary.count + 1);
}

// The subpartitions follow each other round the partition, and cover it.
static void check_subpartitions(struct placement primary, int size) {
  int covered = 0;
  int next = 0;
  for (int number = 0; number < size; number++) {
    struct placement got = places_assign(primary, BIND_SPREAD, size, number);
    CHECK_EQUAL(got.place, number == 0 ? primary.place : next);
    CHECK(got.place >= got.first && got.place < got.first + got.count);
    CHECK(got.count == primary.count / size || got.count == (primary.count - 1) / size + 1);
    CHECK(got.first >= FIRST && got.first + got.count <= FIRST + primary.count);
    next = FIRST + (got.first + got.count - FIRST) % primary.count;
    covered += got.count;
  }
  CHECK_EQUAL(covered, primary.count);
}

int main(void) {
  for (int count = 1; count <= MOST; count++)
    for (int place = FIRST; place < FIRST + count; place++)
      for (int size = 1; size <= 3 * MOST; size++) {
        struct placement primary = {place, FIRST, count};
        check_runs(primary, BIND_CLOSE, size);
        if (size > count)
          check_runs(primary, BIND_SPREAD, size);
        else
          check_subpartitions(primary, size);
        int last = size - 1;
        CHECK_EQUAL(places_assign(primary, BIND_PRIMARY, size, last).place, place);
        CHECK_EQUAL(steps_from(primary, places_assign(primary, BIND_TRUE, size, last).place),
                    last % count);
      }
  CHECK_EQUAL(places_assign((struct placement){-1, 0, 4}, BIND_FALSE, 2, 1).place, -1);
  CHECK_EQUAL(places_assign((struct placement){-1, 0, 0}, BIND_SPREAD, 2, 1).place, -1);
}
