// Code from clang and from gcc shares one team: its barriers, loops, tasks, dependences and locks.
// This file is compiled by both, and each half calls the other.
// REQUIRES: clang
// UNSUPPORTED: sanitizer
// RUN: %gcc -c %s -o %t.gcc.o
// RUN: %compile %t.gcc.o
// RUN: %run
#include "team_sizes.h"

typedef struct {
  void (*parallel)(void (*body)(void));
  void (*barrier)(void);
  void (*loop)(int *sum);
  void (*single)(int *count);
  void (*critical)(int *count);
  void (*task_after)(int *next, int want);
  void (*taskwait)(void);
  void (*with_lock)(void *lock, int *count);
} constructs;

static void parallel(void (*body)(void)) {
#pragma omp parallel
  body();
}

static void barrier(void) {
#pragma omp barrier
}

static void loop(int *sum) {
#pragma omp for schedule(dynamic) reduction(+ : sum[0])
  for (int i = 1; i <= 100; i++)
    sum[0] += i;
}

static void single(int *count) {
#pragma omp single nowait
  count_up(count);
}

static void increment_slowly(int *count) {
  int seen = *count;
  sched_yield();
  *count = seen + 1;
}

static void critical(int *count) {
#pragma omp critical
  increment_slowly(count);
}

static void task_after(int *next, int want) {
#pragma omp task depend(inout : next[0])
  CHECK_EQUAL((*next)++, want);
}

static void taskwait(void) {
#pragma omp taskwait
}

static void with_lock(void *lock, int *count) {
  omp_set_lock(lock);
  increment_slowly(count);
  omp_unset_lock(lock);
}

#define OWN_CONSTRUCTS {parallel, barrier, loop, single, critical, task_after, taskwait, with_lock}

#ifndef __clang__
const constructs from_gcc = OWN_CONSTRUCTS;
#else
extern const constructs from_gcc;
static const constructs from_clang = OWN_CONSTRUCTS;

enum { ROUNDS = 10 };
static int sum, singles, criticals, locked, arrivals;
static omp_lock_t lock;

static const constructs *either(int choice) { return choice % 2 ? &from_gcc : &from_clang; }

static void use_both(void) {
  int own = omp_get_thread_num(), next = 0;
  for (int round = 0; round < ROUNDS; round++) {
    either(round)->loop(&sum);
    either(round / 2)->single(&singles);
    either(own)->critical(&criticals);
    either(own)->with_lock(&lock, &locked);
    for (int i = 0; i < 4; i++)
      either(i)->task_after(&next, 4 * round + i);
    either(round)->taskwait();
    CHECK_EQUAL(next, 4 * round + 4);
    count_up(&arrivals);
    either(round)->barrier();
    CHECK_EQUAL(read_count(&arrivals), (round + 1) * omp_get_num_threads());
  }
}

static void in_a_team_from_each(int size) {
  for (int maker = 0; maker < 2; maker++) {
    sum = singles = criticals = locked = arrivals = 0;
    either(maker)->parallel(use_both);
    CHECK(sum == ROUNDS * 5050 && singles == ROUNDS && locked == ROUNDS * size);
    CHECK_EQUAL(criticals, ROUNDS * size);
  }
}

int main(void) {
  omp_init_lock(&lock);
  AT_TEAM_SIZES(in_a_team_from_each);
  omp_destroy_lock(&lock);
}
#endif
