// A fault names its own kernel, although dozens of others were in flight around it.
// REQUIRES: nvptx && clang-22
// RUN: %compile
// RUN: for step in 1 700 703; do for kind in address trap; do \
// RUN:   not %run $step $kind 2>&1 | FileCheck %s || exit; done; done
#include <stdlib.h>
#include <string.h>

enum { LENGTH = 100000 };

// The arguments stay the same, so only the data says when it goes wrong.
static long state[2];
static float values[LENGTH];

int main(int argc, char **argv) {
  long bad_step = strtol(argv[1], NULL, 10), traps = strcmp(argv[2], "trap") == 0;
#pragma omp target data map(to : state, values)
  for (int step = 0; step < 1000; step++) {
#pragma omp target
    state[1] = ++state[0] == bad_step;
    // CHECK: it was running {{[^ ]*}}_main_l[[#@LINE+1]] ({{[^ ]*}}){{$}}
#pragma omp target teams distribute parallel for
    for (long i = 0; i < LENGTH; i++) {
      if (state[1] && traps)
        __builtin_trap();
      values[i + (state[1] << 40)]++;
    }
#pragma omp target teams distribute parallel for
    for (long i = 0; i < LENGTH; i++)
      values[i]--;
  }
}
