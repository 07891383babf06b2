// What the runtime costs a kernel, by the tools' own reports. A plain loop keeps no shared memory
// and no stack, and kernels that report errors add no stack or registers to one that does not. The
// kernels must also still have their bodies: a runtime built with OpenMP flags can make them all
// empty.
// REQUIRES: gpu
// RUN: %compile -Wl,--save-temps -o alone
// RUN: %compile -Wl,--save-temps -o beside -DREPORTING_KERNELS
// RUN: %S/Inputs/kernel_report.sh alone > alone.report
// RUN: %S/Inputs/kernel_report.sh beside > beside.report
// RUN: not grep -q tomte_has_sized_regions alone.*.img
// RUN: FileCheck %s < alone.report
// RUN: FileCheck %s < beside.report
// RUN: %if nvptx %{ grep -E '^gather .* registers=([12]?[0-9]|3[0-2]) ' alone.report %}
// RUN: grep -q '^reporting ' beside.report
// RUN: diff <(cut -d' ' -f1,3,4 alone.report) <(grep -v '^reporting ' beside.report | cut -d' ' -f1,3,4)

// CHECK: dot code={{[1-9][0-9][0-9][0-9]+}} registers={{[1-3][0-9]}} stack=0
// CHECK: row_sums code={{[1-9][0-9][0-9]+}} registers={{[1-3]?[0-9]}} stack=0
// CHECK: triad code={{[1-9][0-9][0-9]+}} registers={{[12]?[0-9]}} stack=0 shared=0{{$}}
#include <assert.h>
#include <stdio.h>

void triad(int n, double *a, const double *b, const double *c) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    a[i] = b[i] + 3 * c[i];
}

double dot(int n, const double *a, const double *b) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void row_sums(int n, const double *a, double *sums) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 1024; i++)
      sum += a[row * 1024 + i];
    sums[row] = sum;
  }
}

// On NVIDIA it keeps no running address from one of a thread's iterations to the next.
void gather(double *sums, const double (*points)[4]) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1 << 23; i++) {
    double sum = 0;
    for (int which = 0; which < 8; which++) {
      const double *point = points[(i * 33 + which * 129) & 0x7ffff];
      sum += point[3] * (point[0] + point[1] + point[2]);
    }
    sums[i] = sum;
  }
}

// Must not keep the other kernels' regions from being inlined.
void nested(int n, double *a) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
#pragma omp parallel for
    for (int j = 0; j < n; j++)
      a[i * n + j] = 0;
  }
}

#ifdef REPORTING_KERNELS
void reporting(int n, const double *a) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    assert(a[i] > 0);
    printf("%f\n", a[i]);
#pragma omp error at(execution) severity(warning) message("noted")
  }
}
#endif

int main(void) { return 0; }
