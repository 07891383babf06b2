// Random programs give the results of a sequential model. Target regions run on the host here.
// RUN: %compile
// RUN: env OMP_CANCELLATION=true OMP_MAX_TASK_PRIORITY=1 %run ${TOMTE_TEST_CASES:-200}
// RUN: env OMP_WAIT_POLICY=passive %run ${TOMTE_TEST_CASES:-200}
// RUN: env OMP_CANCELLATION=true TOMTE_TEST_MANY_CPUS=1 %run 50
// Their events pass the OMPT referee, and `tomte check` finds no fault in them.
// RUN: %if !sanitizer && !emulated %{ %gcc -shared -fPIC %S/../ompt/Inputs/referee.c -o referee.so && \
// RUN:   export OMP_CANCELLATION=true && %build/bin/tomte check %t 30 && \
// RUN:   OMP_TOOL_LIBRARIES=./referee.so %t 30 2>&1 | grep 'left open: 0 tasks, 0 regions' %}
#include "pretend_cpus.h"
#include "random_program.h"
#include "random_team.h"

static void check(uint64_t seed) {
  if (seed % 4)
    check_program(seed);
  else
    check_team(seed, draw_team_size(seed));
}

int main(int argc, char **argv) { for_each_seed(argc, argv, check); }
