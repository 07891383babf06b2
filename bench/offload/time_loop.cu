// The CUDA twin of time_loop.c: one stream, and a wait only where the host needs the norm.
#include "cuda_common.h"
#include "time_loop.h"

enum { BLOCKS = CELLS / THREADS, WARP = 32 };

static cudaStream_t stream;
static double *cells, *fluxes, *next_cells, *norm_on_device, *on_host, wanted_norm;
static long steps;

__global__ static void find_fluxes(double *flux, const double *u) {
  int i = global_index();
  flux[i] = u[(i + 1) % CELLS] - u[i];
}

__global__ static void advect(double *next, const double *u, const double *flux) {
  int i = global_index();
  next[i] = u[i] + flux[i];
}

__global__ static void add_source(double *u, const double *next, double source) {
  u[global_index()] = next[global_index()] + source;
}

__global__ static void add_squares(double *norm, const double *u) {
  double sum = u[global_index()] * u[global_index()];
  for (int distance = WARP / 2; distance; distance /= 2)
    sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % WARP == 0)
    atomicAdd(norm, sum);
}

static void simulate(long norms) {
  for (long i = 0; i < norms; i++) {
    for (int step = 0; step < STEPS_PER_NORM; step++) {
      find_fluxes<<<BLOCKS, THREADS, 0, stream>>>(fluxes, cells);
      advect<<<BLOCKS, THREADS, 0, stream>>>(next_cells, cells, fluxes);
      add_source<<<BLOCKS, THREADS, 0, stream>>>(cells, next_cells, source_at(steps++));
    }
    CUDA(cudaMemsetAsync(norm_on_device, 0, sizeof(double), stream));
    add_squares<<<BLOCKS, THREADS, 0, stream>>>(norm_on_device, cells);
    copy(on_host, norm_on_device, 1, stream);
    finish(stream);
    CHECK_EQUAL(*on_host, wanted_norm);
  }
}

static double time_loop() {
  stream = new_stream();
  cells = on_device<double>(3 * CELLS + 1), on_host = pinned(CELLS);
  fluxes = cells + CELLS, next_cells = fluxes + CELLS, norm_on_device = next_cells + CELLS;
  for (long i = 0; i < CELLS; i++)
    on_host[i] = x_at(i);
  copy(cells, on_host, CELLS, stream);
  steps = 0, wanted_norm = first_norm();
  double seconds = seconds_per_repetition(simulate);
  copy(on_host, cells, CELLS, stream);
  finish(stream);
  check_cells(on_host, steps);
  CUDA(cudaFree(cells));
  CUDA(cudaFreeHost(on_host));
  return seconds / STEPS_PER_NORM;
}

ROWS(MEASURED(time_loop))
