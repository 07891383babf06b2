// What the link step changes in a kernel's PTX, and what it leaves alone. Other tests run such
// kernels.
// REQUIRES: nvptx
// RUN: %compile -O3 -Wl,--save-temps -o program
// RUN: changes() { sed -n "/^.*\.entry .*_$1_l[0-9]*(/,/^}/p" program.*.s | grep -c -e "$2" || true; }
// RUN: test $(changes collapsed 'mul.hi.u32 quotient') = 2
// RUN: test $(changes collapsed 'bar.*sync') = 0
// RUN: test $(changes histogram '\.local') = 0 && test $(changes histogram '_words:') -ge 1
// RUN: test $(changes many_bins tomte_frames) = 0
// RUN: test $(changes rows nounroll) -ge 1
// RUN: grep -q tomte_leaves_environment_unread program.*.s
// RUN: %compile -O3 -Wl,--save-temps -DALLOCATES -o allocates
// RUN: test $(grep -c tomte_leaves_environment_unread allocates.*.s) = 0

// The environment's first word has the mode in its third byte, and then the flag.
// RUN: flag() { echo $(($(grep -o "_$1_l[0-9]*_kernel_environment.*= {[0-9]*" program.*.s | grep -o '[0-9]*$') >> 24 & 255)); }
// RUN: test $(flag collapsed)$(flag histogram) = 11 && test $(flag by_team_size) = 2
// RUN: test $(flag by_team_number)$(flag in_blocks)$(flag in_given_chunks)$(flag rows) = 0000
#include <omp.h>
#include <stdlib.h>

#ifdef ALLOCATES
void allocate(void **block) {
#pragma omp target map(block[ : 1])
  *block = malloc(1);
}
#endif

void collapsed(int nx, int ny, int nz, int *out) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int z = 0; z < nz; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++)
        out[(z * ny + y) * nx + x] = x * y * z;
}

void histogram(int n, const int *bins, double *counts) {
#pragma omp target teams distribute parallel for reduction(+ : counts[ : 16])
  for (int i = 0; i < n; i++)
    counts[bins[i]]++;
}

void many_bins(int n, const int *bins, double *counts) {
#pragma omp target teams distribute parallel for reduction(+ : counts[ : 400])
  for (int i = 0; i < n; i++)
    counts[bins[i]]++;
}

void rows(int n, double *out) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      out[row * n + i] *= 2;
  }
}

__attribute__((noinline)) static int team_number(void) { return omp_get_team_num(); }

void by_team_number(int n, int *out) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = team_number();
}

void by_team_size(int n, int *out) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = omp_get_num_threads();
}

void in_blocks(int n, int *out) {
#pragma omp target teams distribute parallel for schedule(static)
  for (int i = 0; i < n; i++)
    out[i] = i;
}

void in_given_chunks(int n, int *out) {
#pragma omp target teams distribute parallel for dist_schedule(static, 128)
  for (int i = 0; i < n; i++)
    out[i] = i;
}

int main(void) { return 0; }
