// The profile's findings about devices are made for programs with those faults, and not for their
// cures. Kernels are named by function and line, although there are no line tables.
// REQUIRES: clang-22
// UNSUPPORTED: sanitizer, amdgcn, late-device, mock
// DEFINE: %{profile} = %build/bin/tomte profile %run
// RUN: %compile -O2 -g0
// RUN: %{profile} copied 2>&1 | FileCheck %s --check-prefix=COPIED
// RUN: %{profile} changed 2>cure && not grep 'repeated copy' cure
// RUN: %{profile} kept 2>cure && not grep 'repeated copy' cure
// RUN: %if gpu %{ %{profile} few-teams 2>&1 | FileCheck %s --check-prefix=FEW %}
// RUN: %if gpu %{ %{profile} no-teams 2>&1 | FileCheck %s --check-prefix=NONE %}
// RUN: %if gpu %{ %{profile} short-loop 2>&1 | FileCheck %s --check-prefix=SHORT %}
// RUN: %if gpu %{ %{profile} full 2>&1 | FileCheck %s --check-prefix=FULL %}
// RUN: %if gpu %{ %{profile} registers 2>&1 | FileCheck %s --check-prefix=REGISTERS %}
// RUN: %if gpu %{ %{profile} fewer 2>cure && not grep ': registers' cure %}

#include "check.h"

#include <omp.h>
#include <string.h>

enum { CELLS = 1 << 21, LIVE_VALUES = 72, FEWER_VALUES = 24 };
static double cells[CELLS];

// A finding must be worth a part of the wall time, of which a GPU's start may take seconds.
static void repeat(void (*step)(void), double start) {
  step();
  double end = 2 * omp_get_wtime() - start + 0.2;
  for (int round = 0; round < 12 || omp_get_wtime() < end; round++)
    step();
}

static void copied(void) {
#line 100
#pragma omp target map(tofrom : cells)
  cells[0]++;
}
// COPIED: copy to device copied:100
// COPIED: 1. copied:100: repeated copy
// COPIED: target data

static void changed(void) {
  cells[CELLS - 1]++;
  copied();
}

#pragma omp declare target
static double churn(double value, int steps) {
  for (int step = 0; step < steps; step++)
    value = value * 0.999 + 1;
  return value;
}

// All the values are live all the time.
static inline __attribute__((always_inline)) double juggle(double seed, int live) {
  double values[LIVE_VALUES];
#pragma unroll
  for (int i = 0; i < live; i++)
    values[i] = seed + i;
#pragma nounroll
  for (int step = 0; step < 1000; step++) {
#pragma unroll
    for (int i = 0; i < live; i++)
      values[i] = values[i] * 0.5 + values[(i + 1) % live] * 0.25;
  }
  return values[0];
}
#pragma omp end declare target

static void few_teams(void) {
#line 200
#pragma omp target teams distribute parallel for num_teams(4)
  for (int i = 0; i < CELLS; i++)
    cells[i] = churn(cells[i], 100);
}
// FEW: kernel few_teams:200
// FEW-NEXT: 4 x {{[0-9]+}} threads, SPMD, {{[0-9]+}} registers, {{[0-9]+}}% occupancy
// FEW: 1. few_teams:200: num_teams

static void no_teams(void) {
#line 300
#pragma omp target parallel for
  for (int i = 0; i < CELLS; i++)
    cells[i] = churn(cells[i], 10);
}
// NONE: 1. no_teams:300: idle GPU
// NONE: teams distribute

static void short_loop(void) {
#line 400
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 100; i++)
    cells[i] = churn(cells[i], 4000000);
}
// SHORT: 1. short_loop:400: idle GPU
// SHORT: collapse

static void full(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < CELLS; i++)
    cells[i] = churn(cells[i], 150000);
}
// FULL: {{[1-9][0-9]% #+ [0-9.]+ m?s}} kernels
// FULL: No findings.

static void registers(void) {
#line 500
#pragma omp target teams distribute parallel for
  for (int i = 0; i < CELLS; i++)
    cells[i] = juggle(cells[i], LIVE_VALUES);
}
// REGISTERS: 1. registers:500: registers
// REGISTERS: Split the kernel

static void fewer(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < CELLS; i++)
    cells[i] = juggle(cells[i], FEWER_VALUES);
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    void (*step)(void);
    int keeps_data;
  } programs[] = {
      {"copied", copied, 0},       {"changed", changed, 0},     {"kept", copied, 1},
      {"few-teams", few_teams, 1}, {"no-teams", no_teams, 1},   {"short-loop", short_loop, 1},
      {"full", full, 1},           {"registers", registers, 1}, {"fewer", fewer, 1}};
  double start = omp_get_wtime();
  size_t index = 0;
  while (strcmp(arguments[count - 1], programs[index].name) != 0)
    CHECK(++index < sizeof programs / sizeof *programs);
#pragma omp target data map(cells) if (programs[index].keeps_data)
  repeat(programs[index].step, start);
  return 0;
}
