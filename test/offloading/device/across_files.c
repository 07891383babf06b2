// The runtime's state is one and the same in all source files. Without LTO clang pastes the runtime
// into each file; if the state came along, the other file would read a copy that nothing writes,
// and its functions would compile to nothing.
// REQUIRES: gpu
// Clang 23 needs LTO for AMD GPUs.
// RUN: %compile %if !(amdgcn && clang-23) %{-fno-offload-lto%} %S/Inputs/other_file.c -Wl,--save-temps
// RUN: %if nvptx %{ llvm-readelf -sW other_file*sm_*.%if clang-18 %{cubin%} %else %{o%} | FileCheck %s %}
// RUN: %run
// RUN: %compile %S/Inputs/other_file.c
// RUN: %run

// CHECK: GLOBAL {{.*}} UND tomte_levels
#include "expect.h"

int thread_number_from_other_file(void);
void add_in_other_file(int count, long *sum);

static void use_other_file(long *sum) {
  EXPECT(thread_number_from_other_file() == omp_get_thread_num());
  add_in_other_file(1000, sum);
}

TEST(orphaned_constructs) {
  long sum = 0;
#pragma omp target parallel map(sum)
  use_other_file(&sum);
#pragma omp target map(sum)
  {
    use_other_file(&sum);
#pragma omp parallel num_threads(40)
    use_other_file(&sum);
  }
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 100000; i++)
    sum += thread_number_from_other_file() == omp_get_thread_num();
  EXPECT(sum == 3 * 499500 + 100000);
}
