// Random programs with mappings and `target nowait` give the results of a sequential model.
// RUN: %compile
// RUN: env OMP_CANCELLATION=true OMP_MAX_TASK_PRIORITY=1 %run ${TOMTE_TEST_CASES:-60}
// RUN: env OMP_WAIT_POLICY=passive LIBOMP_NUM_HIDDEN_HELPER_THREADS=1 %run ${TOMTE_TEST_CASES:-60}
#include "random_program.h"

int main(int argc, char **argv) { for_each_seed(argc, argv, check_program); }
