// Random programs give the results of a sequential model. Target regions run on the host here.
// RUN: %compile
// RUN: env OMP_CANCELLATION=true OMP_MAX_TASK_PRIORITY=1 %run ${TOMTE_TEST_CASES:-200}
// RUN: env OMP_WAIT_POLICY=passive %run ${TOMTE_TEST_CASES:-200}
#include "random_program.h"

int main(int argc, char **argv) { for_each_seed(argc, argv, check_program); }
