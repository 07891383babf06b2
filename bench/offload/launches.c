// What it costs to start a region and to move its data, on any device.
#include "block_matrix.h"
#include "problems.h"

#include <omp.h>
#include <sys/resource.h>

static double *resident(long length) {
  double *values = allocate(length * sizeof *values);
#pragma omp target enter data map(to : values[0 : length])
  return values;
}

static void check_and_free(double *values, long length, double want) {
#pragma omp target exit data map(from : values[0 : length])
  check_all_equal(values, length, want);
  free(values);
}

static void increment(double *values) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < SMALL; i++)
    values[i] += 1;
}

static void increment_later(double *values) {
#pragma omp target teams distribute parallel for nowait depend(inout : values[0])
  for (int i = 0; i < SMALL; i++)
    values[i] += 1;
}

// Each row below adds `rounds` to every element of `data`.
static double *data;
static long rounds;

static double time_on_resident_data(repeated_fn *repeat, long arrays) {
  data = resident(arrays * SMALL);
  rounds = 0;
  double seconds = seconds_per_repetition(repeat);
  check_and_free(data, arrays * SMALL, rounds);
  return seconds;
}

// Reading the clock keeps a region from running ahead, so this is a round trip, as in CUDA's twin.
static void launch_blocking(long count) {
  for (long i = 0; i < count; i++, rounds++) {
    increment(data);
    (void)omp_get_wtime();
  }
}

static void launch_chain(long count) {
  for (long i = 0; i < count; i++) {
    for (int link = 0; link < BATCH; link++, rounds++)
      increment_later(data);
#pragma omp taskwait
  }
}

static void launch_independent(long count) {
  for (long i = 0; i < count; i++, rounds++) {
    for (int array = 0; array < BATCH; array++) {
      double *values = data + array * SMALL;
#pragma omp target teams distribute parallel for nowait
      for (int j = 0; j < SMALL; j++)
        values[j] += 1;
    }
#pragma omp taskwait
  }
}

static void launch_from_threads(long count) {
#pragma omp parallel num_threads(LAUNCHERS)
  for (long i = 0; i < count * LAUNCHES_EACH; i++)
    increment(data + omp_get_thread_num() * SMALL);
  rounds += count * LAUNCHES_EACH;
}

static double launch(void) { return time_on_resident_data(launch_blocking, 1); }
static double nowait_chain(void) { return time_on_resident_data(launch_chain, 1) / BATCH; }
static double nowait_independent(void) {
  return time_on_resident_data(launch_independent, BATCH) / BATCH;
}
static double launch_16_threads(void) {
  return time_on_resident_data(launch_from_threads, LAUNCHERS) / (LAUNCHERS * LAUNCHES_EACH);
}

static void launch_small_maps(long count) {
  double x[SMALL], y[SMALL], sum[SMALL];
  for (int i = 0; i < SMALL; i++)
    x[i] = 1, y[i] = 2, sum[i] = 0;
  for (long round = 0; round < count; round++) {
#pragma omp target teams distribute parallel for map(to : x, y) map(tofrom : sum)
    for (int i = 0; i < SMALL; i++)
      sum[i] += x[i] + y[i];
  }
  check_all_equal(sum, SMALL, 3.0 * count);
}

// For starts.c.
static double launch_once(void) {
  launch_small_maps(1);
  return 0;
}

static double round_trip(void) {
  enum { TRIPS = 3 };
  double *values = allocate(LARGE * sizeof *values), seconds[TRIPS];
  for (long i = 0; i < LARGE; i++)
    values[i] = x_at(i);
  for (int trip = 0; trip < TRIPS; trip++) {
    double start = now();
#pragma omp target teams distribute parallel for map(tofrom : values[0 : LARGE])
    for (long i = 0; i < LARGE; i++)
      values[i] += 1;
    seconds[trip] = now() - start;
  }
  for (long i = 0; i < LARGE; i++)
    CHECK_EQUAL(values[i], x_at(i) + TRIPS);
  free(values);
  return median(seconds, TRIPS);
}

static double product_per_region(int block_size, int size) {
  enum { PRODUCTS = 3 };
  matrix a = make_matrix(size, block_size, left), b = make_matrix(size, block_size, right);
  double seconds[PRODUCTS], blocks = (double)size / block_size;
  for (int i = 0; i < PRODUCTS; i++) {
    matrix product = make_matrix(size, block_size, NULL);
    double start = now();
    multiply(product, a, b);
    seconds[i] = now() - start;
    CHECK_EQUAL(count_wrong_cells(product), 0);
    free(product.cells);
  }
  free(a.cells);
  free(b.cells);
  return median(seconds, PRODUCTS) / (blocks * blocks * blocks);
}

static double product_16(void) { return product_per_region(16, 192); }
static double product_64(void) { return product_per_region(64, 512); }

// Each thread runs a chain that alternates between resident data and data mapped every time.
static void run_chains(long links) {
#pragma omp parallel num_threads(LAUNCHERS)
  {
    double *values = resident(SMALL), mapped = 0;
    for (long link = 0; link < links; link += 2) {
      increment_later(values);
#pragma omp target nowait map(mapped) depend(in : values[0]) depend(inout : mapped)
      mapped += values[0];
      if (link % BATCH == 0) {
#pragma omp taskwait
      }
    }
#pragma omp taskwait
    double pairs = (double)links / 2;
    CHECK_EQUAL(mapped, pairs * (pairs + 1) / 2);
    check_and_free(values, SMALL, pairs);
  }
}

static double peak_memory(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * usage.ru_maxrss;
}

static double memory_after_million_regions(void) {
  enum { LINKS = 1000000 / LAUNCHERS };
  run_chains(LINKS / 10);
  double before = peak_memory();
  run_chains(LINKS);
  return peak_memory() / before;
}

ROWS(MEASURED(launch), REPEATED(launch_small_maps, 1), MEASURED(nowait_chain),
     MEASURED(nowait_independent), MEASURED(launch_16_threads), MEASURED(round_trip),
     MEASURED(launch_once), MEASURED(product_16), MEASURED(product_64),
     MEASURED(memory_after_million_regions))
