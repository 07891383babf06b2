// Kernels on resident data, written as users write them: without sizes for teams or threads.
// Each time includes the launch and the wait for it.
#include "problems.h"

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
  for (long i = 0; i < count; i++)
    timed_kernel(x, y, out);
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

static double small_total;

KERNEL(small_sum_kernel) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < SMALL_SUM; i++)
    sum += xs[i];
  CHECK_EQUAL(sum, small_total);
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

KERNEL(stencil_kernel) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int r = 1; r < GRID - 1; r++)
    for (int c = 1; c < GRID - 1; c++) {
      int i = r * GRID + c;
      results[i] = xs[i - GRID] + xs[i - 1] + xs[i + 1] + xs[i + GRID] - 3 * xs[i];
    }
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
static double row_sums(void) { return time_kernel(row_sums_kernel, ROW_COUNT, row_sum_at); }
static double stencil(void) { return time_kernel(stencil_kernel, GRID * GRID, stencil_at); }
static double sparse(void) { return time_kernel(sparse_kernel, SPARSE_ROWS, sparse_product_at); }
static double generic_mode(void) { return time_kernel(generic_kernel, LARGE, weighted_at); }
static double small_sum(void) {
  small_total = sum_of_x(0, SMALL_SUM);
  return time_kernel(small_sum_kernel, 0, NULL);
}

ROWS(MEASURED(triad), MEASURED(dot), MEASURED(row_sums), MEASURED(small_sum), MEASURED(stencil),
     MEASURED(sparse), MEASURED(generic_mode))
