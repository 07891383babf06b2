// The cost of one task, in the shapes that programs give them.
#include "bench.h"
#include "visits.h"

#include <omp.h>

enum {
  BATCH = 1024,
  FIBONACCI_OF = 20,
  FIBONACCI = 6765,
  FIBONACCI_TASKS = 21890,
  SIDE = 32,
  FAN = 64,
};

static void produce(long count) {
  for (long i = 0; i < count; i++) {
#pragma omp task
    visit();
  }
}

static void one_producer(long count) {
#pragma omp parallel
#pragma omp single
  produce(count);
  expect_visits(count);
}

static void all_producing(long count) {
  long size = omp_get_max_threads();
#pragma omp parallel
  produce((count + omp_get_thread_num()) / size);
  expect_visits(count);
}

#define FIBONACCI_WITH(name, pragma)                                                               \
  static long name(int n) {                                                                        \
    long a, b;                                                                                     \
    if (n < 2)                                                                                     \
      return n;                                                                                    \
    _Pragma(pragma) a = name(n - 1);                                                               \
    _Pragma(pragma) b = name(n - 2);                                                               \
    _Pragma("omp taskwait");                                                                       \
    return a + b;                                                                                  \
  }
FIBONACCI_WITH(tied_fibonacci, "omp task shared(a, b)")
FIBONACCI_WITH(untied_fibonacci, "omp task shared(a, b) untied")

static void recurse(long (*fibonacci)(int), long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++)
    CHECK_EQUAL(fibonacci(FIBONACCI_OF), FIBONACCI);
}

static void recursive_tied(long count) { recurse(tied_fibonacci, count); }
static void recursive_untied(long count) { recurse(untied_fibonacci, count); }

static void taskloop(long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
#pragma omp taskloop grainsize(1)
    for (int j = 0; j < BATCH; j++)
      visit();
  }
  expect_visits(count * BATCH);
}

static void chain(long count) {
  long next = 0;
#pragma omp parallel
#pragma omp single
  for (long batch = 0; batch < count; batch++) {
    for (long i = batch * BATCH; i < (batch + 1) * BATCH; i++) {
#pragma omp task depend(inout : next)
      CHECK_EQUAL(next++, i);
    }
#pragma omp taskwait
  }
  CHECK_EQUAL(next, count * BATCH);
}

static void wavefront(long count) {
  static long cells[SIDE + 1][SIDE + 1];
#pragma omp parallel
#pragma omp single
  for (long round = 0; round < count; round++) {
    for (int i = 0; i <= SIDE; i++)
      cells[i][0] = cells[0][i] = round + i;
    for (int r = 1; r <= SIDE; r++)
      for (int c = 1; c <= SIDE; c++) {
#pragma omp task depend(in : cells[r - 1][c], cells[r][c - 1]) depend(out : cells[r][c])
        cells[r][c] = (cells[r - 1][c] + cells[r][c - 1]) / 2 + 1;
      }
#pragma omp taskwait
    CHECK_EQUAL(cells[SIDE][SIDE], round + 2 * SIDE);
  }
}

static void fan_out(long count) {
  long source = -1;
#pragma omp parallel
#pragma omp single
  for (long round = 0; round < count; round++) {
#pragma omp task depend(out : source)
    source = round;
    for (int i = 0; i < FAN; i++) {
#pragma omp task depend(in : source)
      if (source == round)
        visit();
    }
    if (round % (BATCH / FAN) == 0) {
#pragma omp taskwait
    }
  }
  expect_visits(count * FAN);
}

static void fan_in(long count) {
  static long parts[FAN];
  long total = 0;
#pragma omp parallel
#pragma omp single
  for (long round = 0; round < count; round++) {
    for (int i = 0; i < FAN; i++) {
#pragma omp task depend(out : parts[i])
      parts[i] = round;
    }
#pragma omp task depend(iterator(i = 0 : FAN), in : parts[i])
    for (int part = 0; part < FAN; part++)
      total += parts[part] == round;
    if (round % (BATCH / FAN) == 0) {
#pragma omp taskwait
    }
  }
  CHECK_EQUAL(total, count * FAN);
}

ROWS(REPEATED(one_producer, 1), REPEATED(all_producing, 1),
     REPEATED(recursive_tied, FIBONACCI_TASKS), REPEATED(recursive_untied, FIBONACCI_TASKS),
     REPEATED(taskloop, BATCH), REPEATED(chain, BATCH), REPEATED(wavefront, SIDE *SIDE),
     REPEATED(fan_out, FAN + 1), REPEATED(fan_in, FAN + 1))
