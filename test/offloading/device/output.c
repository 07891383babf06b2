// printf and the error directive's warnings reach stdout, in order and complete.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run > output
// RUN: FileCheck %s --match-full-lines < output
// RUN: test $(grep '^iteration' output | sort -u | wc -l) = 2000
#include <stdio.h>

int main(void) {
  printf("before\n");
  // CHECK: before
#pragma omp target
  {
    printf("%d %5.2f %s %c %ld %x%%\n", -7, 2.5, "text", 'c', 1L << 40, 255U);
    // CHECK-NEXT: -7 2.50 text c 1099511627776 ff%
    printf("plain\n");
    // CHECK-NEXT: plain
    puts("100%");
    // CHECK-NEXT: 100%
  }
  int count = 0;
#pragma omp target map(count)
  {
#pragma omp error at(execution) severity(warning) message("only once")
    // CHECK-NEXT: tomte: warning: {{.*}}output.c:[[@LINE-1]]: error directive: only once
#pragma omp parallel
#pragma omp atomic
    count++;
  }
  printf("after\n");
  // CHECK-NEXT: after
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 2000; i++)
    printf("iteration %d\n", i);
}
