// The CUDA twins of kernels.c.
#include "cuda_common.h"

enum { ROW_THREADS = 128, WARP = 32 };

static cudaStream_t stream;
static double *x, *y, *out, *on_host;
static int *columns, *row_starts, resident_blocks;

__global__ static void fill(double *xs, double *ys, double *results, int *cols, int *starts) {
  int i = global_index();
  xs[i] = x_at(i), ys[i] = y_at(i), results[i] = -1, cols[i] = column_at(i);
  if (i <= SPARSE_ROWS)
    starts[i] = i * SPARSE_WIDTH;
}

__global__ static void gather_probes(double *probes, const double *results, long length) {
  probes[blockIdx.x] = results[probe_index(blockIdx.x, length)];
}

static void set_up() {
  stream = new_stream();
  x = on_device<double>(LARGE), y = on_device<double>(LARGE), out = on_device<double>(LARGE);
  columns = on_device<int>(LARGE), row_starts = on_device<int>(SPARSE_ROWS + 1);
  on_host = pinned(PROBES);
  cudaDeviceProp device;
  CUDA(cudaGetDeviceProperties(&device, 0));
  resident_blocks = device.multiProcessorCount * device.maxThreadsPerMultiProcessor / THREADS;
}

static double time_kernel(void (*start)(), long length, double (*want)(long)) {
  static void (*timed)();
  if (!stream)
    set_up();
  fill<<<LARGE / THREADS, THREADS, 0, stream>>>(x, y, out, columns, row_starts);
  timed = start;
  double seconds = seconds_per_repetition([](long count) {
    for (long i = 0; i < count; i++)
      timed();
  });
  if (want) {
    gather_probes<<<PROBES, 1, 0, stream>>>(on_host, out, length);
    finish(stream);
    check_probes(on_host, length, want);
  }
  return seconds;
}

#define RUN(kernel, blocks, threads, ...)                                                          \
  (kernel<<<blocks, threads, 0, stream>>>(__VA_ARGS__), finish(stream))

// The result is valid in thread 0.
__device__ static double block_sum(double value) {
  __shared__ double of_warp[THREADS / WARP];
  for (int distance = WARP / 2; distance; distance /= 2)
    value += __shfl_down_sync(~0u, value, distance);
  if (threadIdx.x % WARP == 0)
    of_warp[threadIdx.x / WARP] = value;
  __syncthreads();
  if (threadIdx.x == 0)
    for (unsigned warp = 1; warp < blockDim.x / WARP; warp++)
      value += of_warp[warp];
  return value;
}

__global__ static void triad_kernel(const double *xs, const double *ys, double *results) {
  int i = global_index();
  results[i] = xs[i] + 3 * ys[i];
}

template <bool dot, int length>
__global__ static void sum_kernel(const double *xs, const double *ys, double *total) {
  double sum = 0;
  for (int i = global_index(); i < length; i += gridDim.x * blockDim.x)
    sum += dot ? xs[i] * ys[i] : xs[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

template <bool dot, int length> static double sum_to_host() {
  CUDA(cudaMemsetAsync(out, 0, sizeof *out, stream));
  int blocks = min(resident_blocks, length / THREADS);
  sum_kernel<dot, length><<<blocks, THREADS, 0, stream>>>(x, y, out);
  copy(on_host, out, 1, stream);
  finish(stream);
  return *on_host;
}

__global__ static void row_sums_kernel(const double *xs, double *results) {
  double sum = 0;
  for (int c = threadIdx.x; c < ROW_LENGTH; c += ROW_THREADS)
    sum += xs[blockIdx.x * ROW_LENGTH + c];
  sum = block_sum(sum);
  if (threadIdx.x == 0)
    results[blockIdx.x] = sum;
}

__global__ static void stencil_kernel(const double *xs, double *results) {
  int i = global_index(), r = i / GRID, c = i % GRID;
  if (r > 0 && c > 0 && r < GRID - 1 && c < GRID - 1)
    results[i] = xs[i - GRID] + xs[i - 1] + xs[i + 1] + xs[i + GRID] - 3 * xs[i];
}

__global__ static void sparse_kernel(const double *xs, const double *ys, const int *cols,
                                     const int *starts, double *results) {
  int r = global_index();
  double sum = 0;
  for (int entry = starts[r]; entry < starts[r + 1]; entry++)
    sum += xs[entry] * ys[cols[entry]];
  results[r] = sum;
}

__global__ static void generic_kernel(const double *xs, double *results) {
  __shared__ double weight;
  if (threadIdx.x == 0)
    weight = weight_of_row(blockIdx.x);
  __syncthreads();
  for (int c = threadIdx.x; c < ROW_LENGTH; c += ROW_THREADS)
    results[blockIdx.x * ROW_LENGTH + c] = xs[blockIdx.x * ROW_LENGTH + c] * weight;
}

static void run_triad() { RUN(triad_kernel, LARGE / THREADS, THREADS, x, y, out); }
static void run_row_sums() { RUN(row_sums_kernel, ROW_COUNT, ROW_THREADS, x, out); }
static void run_stencil() { RUN(stencil_kernel, GRID * GRID / THREADS, THREADS, x, out); }
static void run_generic() { RUN(generic_kernel, ROW_COUNT, ROW_THREADS, x, out); }
static void run_sparse() {
  RUN(sparse_kernel, SPARSE_ROWS / THREADS, THREADS, x, y, columns, row_starts, out);
}
static void run_dot() {
  double sum = sum_to_host<true, LARGE>();
  CHECK_EQUAL(sum, whole_dot());
}
static void run_small_sum() {
  static const double want = sum_of_x(0, SMALL_SUM);
  double sum = sum_to_host<false, SMALL_SUM>();
  CHECK_EQUAL(sum, want);
}

static double triad() { return time_kernel(run_triad, LARGE, triad_at); }
static double dot() { return time_kernel(run_dot, 0, NULL); }
static double row_sums() { return time_kernel(run_row_sums, ROW_COUNT, row_sum_at); }
static double small_sum() { return time_kernel(run_small_sum, 0, NULL); }
static double stencil() { return time_kernel(run_stencil, GRID * GRID, stencil_at); }
static double sparse() { return time_kernel(run_sparse, SPARSE_ROWS, sparse_product_at); }
static double generic_mode() { return time_kernel(run_generic, LARGE, weighted_at); }

ROWS(MEASURED(triad), MEASURED(dot), MEASURED(row_sums), MEASURED(small_sum), MEASURED(stencil),
     MEASURED(sparse), MEASURED(generic_mode))
