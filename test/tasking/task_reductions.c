// Reductions over tasks, from taskgroup, taskloop and the task modifier.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

typedef struct {
  long sum, scale;
} scaled;

static void start_like(scaled *copy, const scaled *original) {
  *copy = (scaled){0, original->scale};
}
#pragma omp declare reduction(add:scaled : omp_out.sum += omp_in.sum)                              \
    initializer(start_like(&omp_priv, &omp_orig))

static void several_items_in_a_group(int size) {
  long sum = 5;
  double product = 3;
  int largest = -1;
  scaled custom = {1, size};
#pragma omp taskgroup task_reduction(+ : sum) task_reduction(* : product)                          \
    task_reduction(max : largest) task_reduction(add : custom)
  for (int i = 1; i <= 600; i++) {
#pragma omp task in_reduction(+ : sum) in_reduction(max : largest) if (i % 9)
    sum += i, largest = i > largest ? i : largest;
#pragma omp task in_reduction(* : product) in_reduction(add : custom)
    product *= i % 60 ? 1 : 2, custom.sum += custom.scale;
  }
  CHECK_EQUAL(sum, 5 + 600 * 601 / 2);
  CHECK_EQUAL(product, 3 * 1024);
  CHECK_EQUAL(largest, 600);
  CHECK_EQUAL(custom.sum, 1 + 600 * size);
}

static void arrays_and_sections(int length) {
  int whole[40] = {0}, *part = calloc(length + 4, sizeof *part);
#pragma omp taskgroup task_reduction(+ : whole, part[2 : length])
  for (int i = 0; i < 40 * length; i++) {
#pragma omp task in_reduction(+ : whole, part[2 : length])
    whole[i % 40]++, part[2 + i % length]++;
  }
  CHECK_ALL(whole, 40, length);
  CHECK_ALL(part + 2, length, 40);
  CHECK(part[1] == 0 && part[length + 2] == 0);
  free(part);
}

// The thread that ends the group has run none of its tasks.
static void section_filled_by_others(int size) {
  int length = size + 4, *part = calloc(length, sizeof *part), done = 0;
#pragma omp parallel num_threads(2)
#pragma omp masked
#pragma omp taskgroup task_reduction(+ : part[ : length])
  {
#pragma omp task in_reduction(+ : part[ : length])
    part[length - 1]++, count_up(&done);
    AWAIT(&done, 1);
  }
  CHECK_EQUAL(part[length - 1], 1);
  free(part);
}

static void sections_of_other_lengths_inside(int length) {
  int *part = calloc(length, sizeof *part);
#pragma omp taskgroup task_reduction(+ : part[ : length])
  for (int i = 0; i < 2; i++) {
#pragma omp task in_reduction(+ : part[ : length])
    {
      part[length - 1]++;
      if (length > 1)
        sections_of_other_lengths_inside(length - 1);
    }
  }
  CHECK_EQUAL(part[length - 1], 2);
  free(part);
}

// An inner task knows the item only by its parent's private copy.
static void nested_tasks_and_groups(void) {
  long outer = 0;
#pragma omp taskgroup task_reduction(+ : outer)
  for (int i = 0; i < 20; i++) {
#pragma omp task in_reduction(+ : outer)
    {
      long inner = 0;
#pragma omp taskgroup task_reduction(+ : inner)
      for (int j = 0; j < 10; j++) {
#pragma omp taskgroup
#pragma omp task in_reduction(+ : outer, inner)
        outer += 100, inner++;
      }
      CHECK_EQUAL(inner, 10);
      outer += inner;
    }
  }
  CHECK_EQUAL(outer, 20 * 1010);
}

static void loops_of_tasks(int trips) {
  long own = 1, enclosing = 2;
#pragma omp taskgroup task_reduction(+ : enclosing)
#pragma omp taskloop reduction(+ : own) in_reduction(+ : enclosing) grainsize(3)
  for (int i = 0; i < trips; i++)
    own += i, enclosing++;
  CHECK_EQUAL(own, 1 + trips * (trips - 1) / 2);
  CHECK_EQUAL(enclosing, 2 + trips);
}

static void all_groups(int size) {
  several_items_in_a_group(size);
  arrays_and_sections(size + 2);
  sections_of_other_lengths_inside(5);
  nested_tasks_and_groups();
  loops_of_tasks(0);
  loops_of_tasks(500);
}

static void groups_in_several_threads(int size) {
#pragma omp parallel
  if (omp_get_thread_num() < 3)
    all_groups(size);
}

static void task_modifier_on_parallel(int size) {
  long sum = 7;
#pragma omp parallel reduction(task, + : sum)
  {
    sum += 1000;
    for (int i = 0; i < 20; i++) {
#pragma omp task in_reduction(+ : sum)
      sum++;
    }
  }
  CHECK_EQUAL(sum, 7 + 1020 * size);
}

static void task_modifier_on_worksharing(int size) {
  long sum = 0;
#pragma omp parallel
  for (int round = 0; round < 5; round++) {
#pragma omp for reduction(task, + : sum)
    for (int i = 0; i < size; i++) {
#pragma omp task in_reduction(+ : sum)
      sum++;
    }
#pragma omp for reduction(task, + : sum) schedule(dynamic, 2)
    for (unsigned long long i = 0; i < 50ULL + size; i++) {
      sum++;
#pragma omp task in_reduction(+ : sum)
      sum++;
    }
#pragma omp sections reduction(task, + : sum)
    {
#pragma omp section
#pragma omp task in_reduction(+ : sum)
      sum += 10;
#pragma omp section
      sum += 20;
    }
    CHECK_EQUAL(sum, (round + 1) * (3 * size + 130));
#pragma omp barrier
  }
}

int main(void) {
  all_groups(1);
  AT_TEAM_SIZES(section_filled_by_others, groups_in_several_threads, task_modifier_on_parallel,
                task_modifier_on_worksharing);
}
