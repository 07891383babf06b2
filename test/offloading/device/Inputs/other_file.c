#include <omp.h>

#pragma omp begin declare target

int thread_number_from_other_file(void) { return omp_get_thread_num(); }

void add_in_other_file(int count, long *sum) {
#pragma omp for schedule(dynamic) reduction(+ : sum[0])
  for (int i = 0; i < count; i++)
    sum[0] += i;
}

#pragma omp end declare target
