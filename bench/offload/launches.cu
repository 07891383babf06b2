// The CUDA twins of launches.c, written as one would for speed: pinned memory, packed transfers.
#include "cuda_common.h"

#include <cstring>
#include <thread>
#include <vector>

static cudaStream_t streams[LAUNCHERS];
static double *data;
static long rounds;

__global__ static void increment(double *values) { values[global_index()] += 1; }

__global__ static void add_pair(double *packed) {
  int i = global_index();
  packed[2 * SMALL + i] += packed[i] + packed[SMALL + i];
}

static void increment_later(int array, cudaStream_t stream) {
  increment<<<SMALL / THREADS, THREADS, 0, stream>>>(data + array * SMALL);
}

static double time_on_resident_data(repeated_fn *repeat, long arrays) {
  for (cudaStream_t &stream : streams)
    stream = stream ? stream : new_stream();
  std::vector<double> result(arrays * SMALL);
  data = on_device<double>(result.size());
  rounds = 0;
  double seconds = seconds_per_repetition(repeat);
  copy(result.data(), data, result.size(), streams[0]);
  finish(streams[0]);
  check_all_equal(result.data(), result.size(), rounds);
  CUDA(cudaFree(data));
  return seconds;
}

static void launch_blocking(long count) {
  for (long i = 0; i < count; i++, rounds++) {
    increment_later(0, streams[0]);
    finish(streams[0]);
  }
}

static void launch_chain(long count) {
  for (long i = 0; i < count; i++) {
    for (int link = 0; link < BATCH; link++, rounds++)
      increment_later(0, streams[0]);
    finish(streams[0]);
  }
}

static void launch_independent(long count) {
  enum { STREAMS = 4 };
  for (long i = 0; i < count; i++, rounds++) {
    for (int array = 0; array < BATCH; array++)
      increment_later(array, streams[array % STREAMS]);
    for (int stream = 0; stream < STREAMS; stream++)
      finish(streams[stream]);
  }
}

static void launch_from_threads(long count) {
  std::vector<std::thread> threads;
  for (int own = 0; own < LAUNCHERS; own++)
    threads.emplace_back([=] {
      for (long i = 0; i < count * LAUNCHES_EACH; i++) {
        increment_later(own, streams[own]);
        finish(streams[own]);
      }
    });
  for (std::thread &thread : threads)
    thread.join();
  rounds += count * LAUNCHES_EACH;
}

static double launch() { return time_on_resident_data(launch_blocking, 1); }
static double nowait_chain() { return time_on_resident_data(launch_chain, 1) / BATCH; }
static double nowait_independent() {
  return time_on_resident_data(launch_independent, BATCH) / BATCH;
}
static double launch_16_threads() {
  return time_on_resident_data(launch_from_threads, LAUNCHERS) / (LAUNCHERS * LAUNCHES_EACH);
}

static void launch_small_maps(long count) {
  static cudaStream_t stream = new_stream();
  static double *staging = pinned(3 * SMALL), *packed = on_device<double>(3 * SMALL);
  double x[SMALL], y[SMALL], sum[SMALL];
  for (int i = 0; i < SMALL; i++)
    x[i] = 1, y[i] = 2, sum[i] = 0;
  for (long round = 0; round < count; round++) {
    memcpy(staging, x, sizeof x);
    memcpy(staging + SMALL, y, sizeof y);
    memcpy(staging + 2 * SMALL, sum, sizeof sum);
    copy(packed, staging, 3 * SMALL, stream);
    add_pair<<<SMALL / THREADS, THREADS, 0, stream>>>(packed);
    copy(staging, packed + 2 * SMALL, SMALL, stream);
    finish(stream);
    memcpy(sum, staging, sizeof sum);
  }
  check_all_equal(sum, SMALL, 3.0 * count);
}

// For starts.c.
static double launch_once() {
  launch_small_maps(1);
  return 0;
}

// From pinned memory, which is the floor for the pageable memory that OpenMP is given.
static double round_trip() {
  enum { TRIPS = 3 };
  cudaStream_t stream = new_stream();
  double *values = pinned(LARGE), *device = on_device<double>(LARGE), seconds[TRIPS];
  for (long i = 0; i < LARGE; i++)
    values[i] = x_at(i);
  for (double &trip : seconds) {
    double start = now();
    copy(device, values, LARGE, stream);
    increment<<<LARGE / THREADS, THREADS, 0, stream>>>(device);
    copy(values, device, LARGE, stream);
    finish(stream);
    trip = now() - start;
  }
  for (long i = 0; i < LARGE; i++)
    CHECK_EQUAL(values[i], x_at(i) + TRIPS);
  CUDA(cudaFreeHost(values));
  CUDA(cudaFree(device));
  return median(seconds, TRIPS);
}

ROWS(MEASURED(launch), REPEATED(launch_small_maps, 1), MEASURED(nowait_chain),
     MEASURED(nowait_independent), MEASURED(launch_16_threads), MEASURED(round_trip),
     MEASURED(launch_once))
