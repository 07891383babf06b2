// Nested regions, active and inactive in every order, know their ancestors and restore them.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

enum { DEPTH = 4 };

typedef struct {
  int level, active, sizes[DEPTH + 1], numbers[DEPTH + 1];
} lineage;

static void check_position(const lineage *want) {
  CHECK_EQUAL(omp_get_level(), want->level);
  CHECK_EQUAL(omp_get_active_level(), want->active);
  CHECK_EQUAL(!!omp_in_parallel(), want->active > 0);
  CHECK_EQUAL(omp_get_thread_num(), want->numbers[want->level]);
  CHECK_EQUAL(omp_get_num_threads(), want->sizes[want->level]);
  for (int level = -1; level <= want->level + 1; level++) {
    int exists = level >= 0 && level <= want->level;
    CHECK_EQUAL(omp_get_team_size(level), exists ? want->sizes[level] : -1);
    CHECK_EQUAL(omp_get_ancestor_thread_num(level), exists ? want->numbers[level] : -1);
  }
}

// Each decimal digit of `shape` is the size asked for at one level.
static void descend(lineage outer, int shape) {
  check_position(&outer);
  if (shape == 0)
    return;
  int size = outer.active < omp_get_max_active_levels() ? shape % 10 : 1, visits = 0;
#pragma omp parallel num_threads(shape % 10)
  {
    lineage inner = outer;
    inner.level++;
    inner.active += size > 1;
    inner.sizes[inner.level] = size;
    inner.numbers[inner.level] = omp_get_thread_num();
#pragma omp for schedule(dynamic) reduction(+ : visits)
    for (int i = 0; i < 10; i++)
      visits++;
    descend(inner, shape / 10);
#pragma omp barrier
#pragma omp single
    visits++;
  }
  CHECK_EQUAL(visits, 11);
  check_position(&outer);
}

static void settings_are_inherited_and_not_returned(void) {
  omp_set_max_active_levels(2);
  omp_set_num_threads(3);
  for (int round = 0; round < 3; round++) {
#pragma omp parallel
    {
      CHECK_EQUAL(omp_get_max_threads(), 3);
      int size = 1 + (omp_get_thread_num() + round) % 3, members = 0;
      omp_set_num_threads(size);
#pragma omp parallel
      {
        CHECK_EQUAL(omp_get_max_threads(), size);
        count_up(&members);
        omp_set_num_threads(9);
      }
      CHECK(members == size && omp_get_max_threads() == size);
    }
  }
}

static int inactive_depth(int left) {
  int depth = omp_get_level();
  if (left) {
#pragma omp parallel num_threads(1)
    depth = inactive_depth(left - 1);
  }
  return depth;
}

int main(void) {
  static const int shapes[] = {22, 21, 12, 11, 2222, 1212, 2121, 3113, 234, 432, 88, 22};
  for (int levels = 0; levels <= DEPTH; levels++) {
    omp_set_max_active_levels(levels);
    for (int i = 0; i < COUNT_OF(shapes); i++)
      descend((lineage){.sizes = {1}}, shapes[i]);
  }
  settings_are_inherited_and_not_returned();
  CHECK_EQUAL(inactive_depth(500), 500);
}
