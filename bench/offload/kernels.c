// Kernels on resident data, written as users write them: without sizes for teams or threads.
// Each time includes the launch and the wait for it.
#include "kernels.h"

#include <omp.h>

static double *x, *y, *out;
static int *columns, *row_starts;

static void *on_device(size_t bytes) {
  char *memory = allocate(bytes);
#pragma omp target enter data map(alloc : memory[0 : bytes])
  return memory;
}

static void fill(double *xs, double *ys, double *results, int *cols, int *starts) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < LARGE; i++) {
    xs[i] = x_at(i), ys[i] = y_at(i), results[i] = -1, cols[i] = column_at(i);
    if (i <= SPARSE_ROWS)
      starts[i] = i * SPARSE_WIDTH;
  }
}

static void check_out(const double *results, long length, double (*want)(long)) {
  double probes[PROBES];
#pragma omp target teams distribute parallel for map(from : probes)
  for (int probe = 0; probe < PROBES; probe++)
    probes[probe] = results[probe_index(probe, length)];
  check_probes(probes, length, want);
}

typedef void kernel_fn(const double *xs, const double *ys, double *results);
static kernel_fn *timed_kernel;

static void repeat_kernel(long count) {
  for (long i = 0; i < count; i++) {
    timed_kernel(x, y, out);
    (void)omp_get_wtime(); // waits for a region that has run ahead
  }
}

// Without `want`, the kernel checks its own result.
static double time_kernel(kernel_fn *kernel, long length, double (*want)(long)) {
  if (!x) {
    x = on_device(LARGE * sizeof *x), y = on_device(LARGE * sizeof *y);
    out = on_device(LARGE * sizeof *out), columns = on_device(LARGE * sizeof *columns);
    row_starts = on_device((SPARSE_ROWS + 1) * sizeof *row_starts);
  }
  fill(x, y, out, columns, row_starts);
  timed_kernel = kernel;
  double seconds = seconds_per_repetition(repeat_kernel);
  if (want)
    check_out(out, length, want);
  return seconds;
}

#define KERNEL(name)                                                                               \
  static void name(const double *xs, __attribute__((unused)) const double *ys,                     \
                   __attribute__((unused)) double *results)

KERNEL(triad_kernel) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < LARGE; i++)
    results[i] = xs[i] + 3 * ys[i];
}

KERNEL(dot_kernel) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < LARGE; i++)
    sum += xs[i] * ys[i];
  CHECK_EQUAL(sum, whole_dot());
}

// gcc uses a warp's lanes only in a `simd` loop, so its users write one.
KERNEL(triad_simd_kernel) {
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < LARGE; i++)
    results[i] = xs[i] + 3 * ys[i];
}

KERNEL(dot_simd_kernel) {
  double sum = 0;
#pragma omp target teams distribute parallel for simd reduction(+ : sum)
  for (int i = 0; i < LARGE; i++)
    sum += xs[i] * ys[i];
  CHECK_EQUAL(sum, whole_dot());
}

static double total_of_x;

KERNEL(small_sum_kernel) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < SMALL_SUM; i++)
    sum += xs[i];
  CHECK_EQUAL(sum, total_of_x);
}

// With the grid of a program that was ported from CUDA.
KERNEL(many_teams_kernel) {
  double sum = 0;
  int length = at_run_time(MEDIUM_SUM);
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(length / 256)        \
    thread_limit(256)
  for (int i = 0; i < length; i++)
    sum += xs[i];
  CHECK_EQUAL(sum, total_of_x);
}

KERNEL(uneven_kernel) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < MEDIUM_SUM; i++)
    sum += xs[i] * uneven_item(i);
  CHECK_EQUAL(sum, total_of_x);
}

KERNEL(histogram_kernel) {
  double bins[BINS] = {0};
#pragma omp target teams distribute parallel for reduction(+ : bins)
  for (int i = 0; i < MEDIUM_SUM; i++)
    bins[bin_of(i)] += xs[i];
  check_bins(bins);
}

KERNEL(row_sums_kernel) {
#pragma omp target teams distribute
  for (int r = 0; r < ROW_COUNT; r++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int c = 0; c < ROW_LENGTH; c++)
      sum += xs[r * ROW_LENGTH + c];
    results[r] = sum;
  }
}

KERNEL(short_rows_kernel) {
  int length = at_run_time(SHORT_ROW);
#pragma omp target teams distribute
  for (int r = 0; r < SHORT_ROW_COUNT; r++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int c = 0; c < length; c++)
      sum += xs[r * length + c];
    results[r] = sum;
  }
}

KERNEL(local_array_kernel) {
#pragma omp target teams distribute
  for (int r = 0; r < LOCAL_ROW_COUNT; r++) {
    double copy[LOCAL_ROW];
#pragma omp parallel for
    for (int c = 0; c < LOCAL_ROW; c++)
      copy[c] = xs[r * LOCAL_ROW + c];
#pragma omp parallel for
    for (int c = 0; c < LOCAL_ROW; c++)
      results[r * LOCAL_ROW + c] = copy[c] + 2 * copy[LOCAL_ROW - 1 - c];
  }
}

KERNEL(stencil_3d_kernel) {
  int nx = at_run_time(CUBE), ny = at_run_time(CUBE), nz = at_run_time(CUBE);
#pragma omp target teams distribute parallel for collapse(3)
  for (int p = 1; p < nz - 1; p++)
    for (int r = 1; r < ny - 1; r++)
      for (int c = 1; c < nx - 1; c++) {
        int i = (p * ny + r) * nx + c;
        results[i] = xs[i - nx * ny] + xs[i - nx] + xs[i - 1] + xs[i + 1] + xs[i + nx] +
                     xs[i + nx * ny] - 5 * xs[i];
      }
}

KERNEL(stencil_kernel) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int r = 1; r < GRID - 1; r++)
    for (int c = 1; c < GRID - 1; c++) {
      int i = r * GRID + c;
      results[i] = xs[i - GRID] + xs[i - 1] + xs[i + 1] + xs[i + GRID] - 3 * xs[i];
    }
}

// The loops are in the wrong order for a GPU. CUDA's version has them right.
KERNEL(stencil_across_kernel) {
  int size = at_run_time(GRID);
#pragma omp target teams distribute parallel for collapse(2)
  for (int c = 1; c < size - 1; c++)
    for (int r = 1; r < size - 1; r++) {
      int i = r * size + c;
      results[i] = xs[i - size] + xs[i - 1] + xs[i + 1] + xs[i + size] - 3 * xs[i];
    }
}

KERNEL(structures_kernel) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < PARTICLES; i++)
    results[i] = pull_on((const struct particle *)xs, i);
}

KERNEL(sparse_kernel) {
  const int *cols = columns, *starts = row_starts;
#pragma omp target teams distribute parallel for
  for (int r = 0; r < SPARSE_ROWS; r++) {
    double sum = 0;
    for (int entry = starts[r]; entry < starts[r + 1]; entry++)
      sum += xs[entry] * ys[cols[entry]];
    results[r] = sum;
  }
}

KERNEL(generic_kernel) {
#pragma omp target teams distribute
  for (int r = 0; r < ROW_COUNT; r++) {
    // Code that the compiler cannot see into, or it would turn the kernel into SPMD mode.
    __asm__ volatile("" ::: "memory");
    double weight = weight_of_row(r);
#pragma omp parallel for
    for (int c = 0; c < ROW_LENGTH; c++)
      results[r * ROW_LENGTH + c] = xs[r * ROW_LENGTH + c] * weight;
  }
}

static double triad(void) { return time_kernel(triad_kernel, LARGE, triad_at); }
static double dot(void) { return time_kernel(dot_kernel, 0, NULL); }
static double triad_simd(void) { return time_kernel(triad_simd_kernel, LARGE, triad_at); }
static double dot_simd(void) { return time_kernel(dot_simd_kernel, 0, NULL); }
static double row_sums(void) { return time_kernel(row_sums_kernel, ROW_COUNT, row_sum_at); }
static double stencil(void) { return time_kernel(stencil_kernel, GRID * GRID, stencil_at); }
static double stencil_across(void) {
  return time_kernel(stencil_across_kernel, GRID * GRID, stencil_at);
}
static double structures(void) { return time_kernel(structures_kernel, PARTICLES, pull_at); }
static double sparse(void) { return time_kernel(sparse_kernel, SPARSE_ROWS, sparse_product_at); }
static double generic_mode(void) { return time_kernel(generic_kernel, LARGE, weighted_at); }
static double histogram(void) { return time_kernel(histogram_kernel, 0, NULL); }
static double stencil_3d(void) {
  return time_kernel(stencil_3d_kernel, CUBE * CUBE * CUBE, stencil_3d_at);
}
static double short_rows(void) {
  return time_kernel(short_rows_kernel, SHORT_ROW_COUNT, short_row_sum_at);
}
static double local_array(void) {
  return time_kernel(local_array_kernel, LOCAL_ROW_COUNT * LOCAL_ROW, mirrored_at);
}

static double time_sum(kernel_fn *kernel, long length) {
  total_of_x = sum_of_x(0, length);
  return time_kernel(kernel, 0, NULL);
}

static double small_sum(void) { return time_sum(small_sum_kernel, SMALL_SUM); }
static double sum_many_teams(void) { return time_sum(many_teams_kernel, MEDIUM_SUM); }
static double uneven_sum(void) { return time_sum(uneven_kernel, MEDIUM_SUM); }

ROWS(MEASURED(triad), MEASURED(dot), MEASURED(row_sums), MEASURED(small_sum), MEASURED(stencil),
     MEASURED(sparse), MEASURED(generic_mode), MEASURED(stencil_3d), MEASURED(short_rows),
     MEASURED(local_array), MEASURED(uneven_sum), MEASURED(sum_many_teams), MEASURED(histogram),
     MEASURED(stencil_across), MEASURED(structures), MEASURED(triad_simd), MEASURED(dot_simd))
