// Long rows of brief kernels, which run ahead and travel as graphs, give what they give one by one.
// No two of the kernels commute. Their order, arguments and grids repeat for a while, then change.
// REQUIRES: nvptx || cuda-mock || late-device
// RUN: %compile
// RUN: env LATE_IS_PRIVATE=1 %run %if gpu %{ 1000 %} %else %{ 60 stepped %}
#include "check.h"
#include "stepped_clock.h"

#include <omp.h>
#include <stdbool.h>
#include <string.h>

enum { ARRAYS = 3, LENGTH = 600, LONGEST_CYCLE = 7, MOST_CYCLES = 24 };
enum action { STIR, MIX, STIR_LATER, MIX_LATER, SEND, FETCH, SUM, WITH_TABLE, ON_OTHER_THREAD };

struct step {
  enum action action;
  int to, from, count;
  unsigned salt;
};

static unsigned *arrays[ARRAYS], models[ARRAYS][LENGTH], seed = 1;

static int below(int limit) { return rand_r(&seed) % limit; }

static void stir(unsigned *to, int count, unsigned salt) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++)
    to[i] = 3 * to[i] + salt;
}

static void launch(struct step step) {
  unsigned *to = arrays[step.to], *from = arrays[step.from], salt = step.salt;
  int count = step.count;
  if (step.action == MIX) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
      to[i] = 5 * to[i] ^ from[i];
  } else if (step.action == STIR_LATER) {
#pragma omp target teams distribute parallel for nowait depend(inout : to[0])
    for (int i = 0; i < count; i++)
      to[i] = 3 * to[i] + salt;
  } else if (step.action == MIX_LATER) {
#pragma omp target teams distribute parallel for nowait depend(inout : to[0]) depend(in : from[0])
    for (int i = 0; i < count; i++)
      to[i] = 5 * to[i] ^ from[i];
  } else if (step.action == WITH_TABLE) {
    unsigned table[2] = {3, salt};
#pragma omp target teams distribute parallel for map(to : table)
    for (int i = 0; i < count; i++)
      to[i] = table[0] * to[i] + table[1];
    explicit_bzero(table, sizeof table);
  } else if (step.action == ON_OTHER_THREAD) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == omp_get_num_threads() - 1)
      stir(to, count, salt);
  } else {
    stir(to, count, salt);
  }
}

static void check_sum(const unsigned *values, const unsigned *model, int count) {
  unsigned sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += values[i];
  for (int i = 0; i < count; i++)
    sum -= model[i];
  CHECK_EQUAL(sum, 0);
}

static void take(struct step step) {
  unsigned *values = arrays[step.to], *model = models[step.to];
  if (step.action != STIR_LATER && step.action != MIX_LATER) {
#pragma omp taskwait depend(inout : values[0]) depend(in : arrays[step.from][0])
  }
  if (step.action == SEND) {
    for (int i = 0; i < step.count; i++)
      values[i] = model[i] = step.salt + i;
#pragma omp target update to(values[ : step.count])
    explicit_bzero(values, step.count * sizeof *values);
  } else if (step.action == FETCH) {
#pragma omp target update from(values[ : step.count])
    CHECK(memcmp(values, model, step.count * sizeof *values) == 0);
  } else if (step.action == SUM) {
    check_sum(values, model, step.count);
  } else {
    launch(step);
    bool mixes = step.action == MIX || step.action == MIX_LATER;
    for (int i = 0; i < step.count; i++)
      model[i] = mixes ? 5 * model[i] ^ models[step.from][i] : 3 * model[i] + step.salt;
  }
}

static struct step choose_step(enum action usual) {
  int to = below(4) ? 0 : below(ARRAYS);
  return (struct step){below(8) ? usual + below(2) : below(ON_OTHER_THREAD + 1), to,
                       (to + 1 + below(ARRAYS - 1)) % ARRAYS, below(4) ? LENGTH : 1 + below(LENGTH),
                       1000 + below(8)};
}

static void run_phase(void) {
  struct step cycle[LONGEST_CYCLE];
  int length = 1 + below(LONGEST_CYCLE), salt_change = below(2);
  enum action usual = below(2) ? STIR : STIR_LATER;
  for (int index = 0; index < length; index++)
    cycle[index] = choose_step(usual);
  for (int left = below(MOST_CYCLES); left >= 0; left--)
    for (int index = 0; index < length; index++) {
      take(cycle[index]);
      cycle[index].salt += salt_change;
    }
  if (below(4) == 0)
    usleep(below(200));
}

int main(int argc, char **argv) {
  if (argc > 2) {
    use_stepped_clock();
    clock_step_ns = 100;
  }
  for (int index = 0; index < ARRAYS; index++) {
    arrays[index] = calloc(LENGTH, sizeof **arrays);
#pragma omp target enter data map(to : arrays[index][ : LENGTH])
  }
  for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
    run_phase();
  for (int index = 0; index < ARRAYS; index++)
    take((struct step){FETCH, index, (index + 1) % ARRAYS, LENGTH});
  clock_step_ns = CLOCK_HURRIES;
}
