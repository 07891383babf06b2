// The CUDA twins of transfers.c: pinned memory, one stream, and packing by hand.
#include "cuda_common.h"
#include "transfers.h"

#include <cstring>

static long rounds;

struct sides {
  double *at[SIDES];
};
static sides edges, halos, device_edges, device_halos;

__global__ static void advance_edges(sides to, sides from) {
  for (int side = 0; side < SIDES; side++)
    to.at[side][global_index()] = from.at[side][global_index()] + 1;
}

static double *pinned_zeros(long length) {
  return (double *)memset(pinned(length), 0, length * sizeof(double));
}

static void halo_steps(long count) {
  static cudaStream_t stream = new_stream();
  for (long step = 0; step < count; step++, rounds++) {
    exchange(halos.at, edges.at);
    for (int side = 0; side < SIDES; side++)
      copy(device_halos.at[side], halos.at[side], EDGE, stream);
    advance_edges<<<EDGE / THREADS, THREADS, 0, stream>>>(device_edges, device_halos);
    for (int side = 0; side < SIDES; side++)
      copy(edges.at[side], device_edges.at[side], EDGE, stream);
    finish(stream);
  }
}

static double halo_step() {
  for (int side = 0; side < SIDES; side++) {
    edges.at[side] = pinned_zeros(EDGE), device_edges.at[side] = on_device<double>(EDGE);
    halos.at[side] = pinned_zeros(EDGE), device_halos.at[side] = on_device<double>(EDGE);
  }
  rounds = 0;
  double seconds = seconds_per_repetition(halo_steps);
  for (double *edge : edges.at)
    check_all_equal(edge, EDGE, rounds);
  return seconds;
}

static double (*grid)[GRID];

__global__ static void unpack_column(double *cells, const double *packed) {
  cells[global_index() * GRID] = packed[global_index()];
}
__global__ static void advance_column(double *cells) {
  cells[global_index() * GRID + 1] = cells[global_index() * GRID] + 1;
}
__global__ static void pack_column(double *packed, const double *cells) {
  packed[global_index()] = cells[global_index() * GRID + 1];
}

static void column_steps(long count) {
  static cudaStream_t stream = new_stream();
  static double *cells = on_device<double>(GRID * GRID), *packed = on_device<double>(GRID);
  static double *staging = pinned(GRID);
  for (long step = 0; step < count; step++, rounds++) {
    for (int j = 0; j < GRID; j++)
      staging[j] = grid[j][0];
    copy(packed, staging, GRID, stream);
    unpack_column<<<GRID / THREADS, THREADS, 0, stream>>>(cells, packed);
    advance_column<<<GRID / THREADS, THREADS, 0, stream>>>(cells);
    pack_column<<<GRID / THREADS, THREADS, 0, stream>>>(packed, cells);
    copy(staging, packed, GRID, stream);
    finish(stream);
    for (int j = 0; j < GRID; j++)
      grid[j][1] = staging[j];
    for (int j = 0; j < GRID; j++)
      grid[j][0] = grid[j][1];
  }
}

static double halo_column() {
  grid = (double (*)[GRID])allocate(GRID * sizeof *grid);
  rounds = 0;
  double seconds = seconds_per_repetition(column_steps);
  for (int j = 0; j < GRID; j++)
    CHECK_EQUAL(grid[j][1], rounds);
  free(grid);
  return seconds;
}

static sized_row *structures;

__global__ static void increment_rows(const sized_row *rows) {
  int i = global_index();
  rows[i / STRUCTURE_LENGTH].values[i % STRUCTURE_LENGTH] += 1;
}

// One buffer holds the structures, with pointers for the device, and then their values.
static void deep_copies(long count) {
  enum { HEAD = STRUCTURES * sizeof(sized_row) / sizeof(double) };
  enum { VALUES = STRUCTURES * STRUCTURE_LENGTH };
  static cudaStream_t stream = new_stream();
  static double *staging = pinned(HEAD + VALUES), *packed = on_device<double>(HEAD + VALUES);
  for (long trip = 0; trip < count; trip++, rounds++) {
    for (long i = 0, at = HEAD; i < STRUCTURES; at += structures[i++].length) {
      ((sized_row *)staging)[i] = {structures[i].length, packed + at};
      memcpy(staging + at, structures[i].values, structures[i].length * sizeof(double));
    }
    copy(packed, staging, HEAD + VALUES, stream);
    increment_rows<<<VALUES / THREADS, THREADS, 0, stream>>>((sized_row *)packed);
    copy(staging, packed, HEAD + VALUES, stream);
    finish(stream);
    for (long i = 0, at = HEAD; i < STRUCTURES; at += structures[i++].length) {
      structures[i].length = ((sized_row *)staging)[i].length;
      memcpy(structures[i].values, staging + at, structures[i].length * sizeof(double));
    }
  }
}

static double deep_copy() {
  structures = make_structures();
  rounds = 0;
  double seconds = seconds_per_repetition(deep_copies);
  check_and_free_structures(structures, rounds);
  return seconds;
}

static double *medium;

__global__ static void increment_medium(double *values) { values[global_index()] += 1; }

static void medium_trips(long count) {
  static cudaStream_t stream = new_stream();
  static double *device = on_device<double>(MEDIUM);
  for (long trip = 0; trip < count; trip++, rounds++) {
    copy(device, medium, MEDIUM, stream);
    increment_medium<<<MEDIUM / THREADS, THREADS, 0, stream>>>(device);
    copy(medium, device, MEDIUM, stream);
    finish(stream);
  }
}

static double round_trip_4m() {
  medium = pinned_zeros(MEDIUM);
  rounds = 0;
  double seconds = seconds_per_repetition(medium_trips);
  check_all_equal(medium, MEDIUM, rounds);
  CUDA(cudaFreeHost(medium));
  return seconds;
}

ROWS(MEASURED(halo_step), MEASURED(halo_column), MEASURED(deep_copy), MEASURED(round_trip_4m))
