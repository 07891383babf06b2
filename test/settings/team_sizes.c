// A list in OMP_NUM_THREADS sizes nested teams, and a useless value leaves the default, with one
// warning. The arguments are the outer and inner sizes to expect.
// RUN: %compile
// RUN: env OMP_NUM_THREADS=' 4' %run 4 1
// RUN: env OMP_NUM_THREADS='4, 3 ' %run 4 3
// RUN: env OMP_NUM_THREADS=4,3 OMP_MAX_ACTIVE_LEVELS=1 %run 4 1
// RUN: env OMP_NUM_THREADS=3 OMP_NESTED=true %run 3 3
// RUN: env OMP_NUM_THREADS=4, %run 4 1
// RUN: env OMP_NUM_THREADS=3,,2 %run 3 3
// RUN: env OMP_NUM_THREADS=,3 KMP_HW_SUBSET=1s,1c,1t %run 1 3
// RUN: env OMP_NUM_THREADS=6 KMP_HW_SUBSET=1s,1c,1t %run 6 1
// RUN: for value in '' ' ' 0 -1 auto '4 2' , 4,0 2.0; do \
// RUN:   env OMP_NUM_THREADS="$value" %run 2>&1 | grep -c 'warning.*OMP_NUM_THREADS' | grep -x 1 || exit; done
#include "check.h"
#include <omp.h>

int main(int argc, char **argv) {
  int promised = omp_get_max_threads();
  CHECK(argc > 1 ? promised == atoi(argv[1]) : promised <= omp_get_num_procs());
  int outer = 0;
  int inner = 0;
#pragma omp parallel
  {
#pragma omp atomic
    outer++;
#pragma omp master
#pragma omp parallel
#pragma omp atomic
    inner++;
  }
  CHECK_EQUAL(outer, promised);
  CHECK_EQUAL(inner, argc > 2 ? atoi(argv[2]) : 1);
}
