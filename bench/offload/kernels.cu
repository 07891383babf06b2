// The CUDA twins of kernels.c.
#include "cuda_common.h"
#include "kernels.h"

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

enum term { OF_X, OF_PRODUCTS, OF_UNEVEN_ITEMS };

template <term kind, int length>
__global__ static void sum_kernel(const double *xs, const double *ys, double *total) {
  double sum = 0;
  for (int i = global_index(); i < length; i += gridDim.x * blockDim.x)
    sum += xs[i] * (kind == OF_X ? 1 : kind == OF_PRODUCTS ? ys[i] : uneven_item(i));
  sum = block_sum(sum);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

template <term kind, int length> static double sum_to_host(int most_blocks) {
  CUDA(cudaMemsetAsync(out, 0, sizeof *out, stream));
  int blocks = min(most_blocks, length / THREADS);
  sum_kernel<kind, length><<<blocks, THREADS, 0, stream>>>(x, y, out);
  copy(on_host, out, 1, stream);
  finish(stream);
  return *on_host;
}

__global__ static void histogram_kernel(const double *xs, double *bins) {
  __shared__ double of_block[BINS];
  if (threadIdx.x < BINS)
    of_block[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_index(); i < MEDIUM_SUM; i += gridDim.x * blockDim.x)
    atomicAdd(&of_block[bin_of(i)], xs[i]);
  __syncthreads();
  if (threadIdx.x < BINS)
    atomicAdd(&bins[threadIdx.x], of_block[threadIdx.x]);
}

// A length of 0 stands for the one that is given at run time.
template <int length>
__global__ static void row_sums_kernel(const double *xs, double *results, int given) {
  int columns_in_row = length ? length : given;
  double sum = 0;
  for (int c = threadIdx.x; c < columns_in_row; c += ROW_THREADS)
    sum += xs[blockIdx.x * columns_in_row + c];
  sum = block_sum(sum);
  if (threadIdx.x == 0)
    results[blockIdx.x] = sum;
}

__global__ static void stencil_kernel(const double *xs, double *results) {
  int i = global_index(), r = i / GRID, c = i % GRID;
  if (r > 0 && c > 0 && r < GRID - 1 && c < GRID - 1)
    results[i] = xs[i - GRID] + xs[i - 1] + xs[i + 1] + xs[i + GRID] - 3 * xs[i];
}

__global__ static void stencil_3d_kernel(const double *xs, double *results, int nx, int ny,
                                         int nz) {
  int c = global_index(), r = blockIdx.y * blockDim.y + threadIdx.y, p = blockIdx.z;
  int i = (p * ny + r) * nx + c;
  if (p > 0 && r > 0 && c > 0 && p < nz - 1 && r < ny - 1 && c < nx - 1)
    results[i] = xs[i - nx * ny] + xs[i - nx] + xs[i - 1] + xs[i + 1] + xs[i + nx] +
                 xs[i + nx * ny] - 5 * xs[i];
}

__global__ static void local_array_kernel(const double *xs, double *results) {
  __shared__ double row[LOCAL_ROW];
  int c = threadIdx.x;
  row[c] = xs[global_index()];
  __syncthreads();
  results[global_index()] = row[c] + 2 * row[LOCAL_ROW - 1 - c];
}

__global__ static void structures_kernel(const double *xs, double *results) {
  results[global_index()] = pull_on((const particle *)xs, global_index());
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
static void run_row_sums() { RUN(row_sums_kernel<ROW_LENGTH>, ROW_COUNT, ROW_THREADS, x, out, 0); }
static void run_short_rows() {
  RUN(row_sums_kernel<0>, SHORT_ROW_COUNT, ROW_THREADS, x, out, SHORT_ROW);
}
static void run_local_array() { RUN(local_array_kernel, LOCAL_ROW_COUNT, LOCAL_ROW, x, out); }
static void run_stencil_3d() {
  dim3 block(64, 4), grid(CUBE / block.x, CUBE / block.y, CUBE);
  RUN(stencil_3d_kernel, grid, block, x, out, CUBE, CUBE, CUBE);
}
static void run_stencil() { RUN(stencil_kernel, GRID * GRID / THREADS, THREADS, x, out); }
static void run_structures() { RUN(structures_kernel, PARTICLES / THREADS, THREADS, x, out); }
static void run_generic() { RUN(generic_kernel, ROW_COUNT, ROW_THREADS, x, out); }
static void run_sparse() {
  RUN(sparse_kernel, SPARSE_ROWS / THREADS, THREADS, x, y, columns, row_starts, out);
}
static void run_dot() {
  double sum = sum_to_host<OF_PRODUCTS, LARGE>(resident_blocks);
  CHECK_EQUAL(sum, whole_dot());
}
template <term kind, int length> static void run_sum(int most_blocks) {
  static const double want = sum_of_x(0, length);
  double sum = sum_to_host<kind, length>(most_blocks);
  CHECK_EQUAL(sum, want);
}
static void run_small_sum() { run_sum<OF_X, SMALL_SUM>(resident_blocks); }
static void run_many_teams() { run_sum<OF_X, MEDIUM_SUM>(MEDIUM_SUM); }
static void run_uneven() { run_sum<OF_UNEVEN_ITEMS, MEDIUM_SUM>(MEDIUM_SUM); }
static void run_histogram() {
  CUDA(cudaMemsetAsync(out, 0, BINS * sizeof *out, stream));
  histogram_kernel<<<resident_blocks, THREADS, 0, stream>>>(x, out);
  copy(on_host, out, BINS, stream);
  finish(stream);
  check_bins(on_host);
}

static double triad() { return time_kernel(run_triad, LARGE, triad_at); }
static double dot() { return time_kernel(run_dot, 0, NULL); }
static double row_sums() { return time_kernel(run_row_sums, ROW_COUNT, row_sum_at); }
static double small_sum() { return time_kernel(run_small_sum, 0, NULL); }
static double stencil() { return time_kernel(run_stencil, GRID * GRID, stencil_at); }
static double structures() { return time_kernel(run_structures, PARTICLES, pull_at); }
static double sparse() { return time_kernel(run_sparse, SPARSE_ROWS, sparse_product_at); }
static double generic_mode() { return time_kernel(run_generic, LARGE, weighted_at); }
static double stencil_3d() {
  return time_kernel(run_stencil_3d, CUBE * CUBE * CUBE, stencil_3d_at);
}
static double short_rows() {
  return time_kernel(run_short_rows, SHORT_ROW_COUNT, short_row_sum_at);
}
static double local_array() {
  return time_kernel(run_local_array, LOCAL_ROW_COUNT * LOCAL_ROW, mirrored_at);
}
static double uneven_sum() { return time_kernel(run_uneven, 0, NULL); }
static double sum_many_teams() { return time_kernel(run_many_teams, 0, NULL); }
static double histogram() { return time_kernel(run_histogram, 0, NULL); }

ROWS(MEASURED(triad), MEASURED(dot), MEASURED(row_sums), MEASURED(small_sum), MEASURED(stencil),
     MEASURED(sparse), MEASURED(generic_mode), MEASURED(stencil_3d), MEASURED(short_rows),
     MEASURED(local_array), MEASURED(uneven_sum), MEASURED(sum_many_teams), MEASURED(histogram),
     MEASURED(structures), {"stencil_across", NULL, 0, stencil}, {"triad_simd", NULL, 0, triad},
     {"dot_simd", NULL, 0, dot})
