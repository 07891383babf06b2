// The device memory routines, between every pair of devices and the host.
// RUN: %compile
// RUN: env TOMTE_HOST_DEVICES=2 %run
#include "check.h"

#include <omp.h>
#include <stdint.h>
#include <string.h>

static int host;

static void round_trip(int first, int second, size_t size) {
  char *source = malloc(size), *result = calloc(size, 1);
  char *a = omp_target_alloc(size + 1, first), *b = omp_target_alloc(size + 2, second);
  for (size_t i = 0; i < size; i++)
    source[i] = (char)(i % 251);
  CHECK_EQUAL(omp_target_memcpy(a, source, size, 1, 0, first, host), 0);
  CHECK_EQUAL(omp_target_memcpy(b, a, size, 2, 1, second, first), 0);
  CHECK(omp_target_memset(b + 3, 7, size / 2, second) == b + 3);
  CHECK_EQUAL(omp_target_memcpy(result, b, size, 0, 2, omp_initial_device, second), 0);
  memset(source + 1, 7, size / 2);
  CHECK(memcmp(source, result, size) == 0);
  omp_target_free(a, first);
  omp_target_free(b, second);
  free(source);
  free(result);
}

static void boxes(int first, int second) {
  int source[3][4][100], result[3][4][100] = {0};
  for (int i = 0; i < 1200; i++)
    source[i / 400][i / 100 % 4][i % 100] = i + 1;
  const size_t whole[] = {3, 4, 100}, volume[] = {2, 3, 5}, zero[] = {0, 0, 0}, at[] = {1, 1, 7};
  void *a = omp_target_alloc(sizeof source, first), *b = omp_target_alloc(sizeof source, second);
  CHECK(!omp_target_memcpy_rect(a, source, 4, 3, volume, at, at, whole, whole, first, host));
  CHECK(!omp_target_memcpy_rect(b, a, 4, 3, volume, zero, at, volume, whole, second, first));
  CHECK(!omp_target_memcpy_rect(result, b, 4, 3, volume, at, zero, whole, volume, host, second));
  for (int i = 0; i < 1200; i++) {
    int x = i / 400, y = i / 100 % 4, z = i % 100;
    CHECK_EQUAL(result[x][y][z], x >= 1 && y >= 1 && z >= 7 && z < 12 ? i + 1 : 0);
  }
  CHECK(omp_target_memcpy_rect(a, source, 4, 3, whole, at, zero, whole, whole, first, host) != 0);
  CHECK(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, first, host) >= 3);
  omp_target_free(a, first);
  omp_target_free(b, second);
}

static void asynchronous(void) {
  int data[4] = {1, 2, 3, 4}, result[4] = {0}, *p = omp_target_alloc(sizeof data, 0);
  const size_t four = 4, zero = 0;
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : data)
  CHECK(!omp_target_memcpy_async(p, data, sizeof data, 0, 0, 0, host, 1, &order));
  CHECK(omp_target_memset_async(p, 0, sizeof *p, 0, 1, &order) == p);
#pragma omp target nowait is_device_ptr(p) depend(inout : data)
  p[3] += p[0] + p[1];
  CHECK(!omp_target_memcpy_rect_async(result, p, 4, 1, &four, &zero, &zero, &four, &four, host, 0,
                                      1, &order));
  CHECK(omp_target_memcpy_rect_async(result, p, 4, 1, &four, &four, &zero, &four, &four, host, 0, 0,
                                     NULL));
#pragma omp taskwait depend(in : data)
  CHECK(result[0] == 0 && result[2] == 3 && result[3] == 6);
#pragma omp depobj(order) destroy
  omp_target_free(p, 0);
}

// Copies from each device to the next, among regions on both. On GPUs all are submitted at once.
static void relay(void) {
  enum { ROUNDS = 12, LENGTH = 1000 };
  int *blocks[2], devices[] = {0, host - 1}, result[LENGTH];
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : blocks)
  for (int i = 0; i < 2; i++)
    blocks[i] = omp_target_alloc(sizeof result, devices[i]);
  CHECK(omp_target_memset_async(blocks[0], 0, sizeof result, 0, 1, &order));
  for (int round = 0; round < ROUNDS; round++) {
    int from = round % 2, to = 1 - from, *p = blocks[from];
#pragma omp target teams distribute parallel for nowait device(devices[from]) is_device_ptr(p)     \
    depend(inout : blocks)
    for (int i = 0; i < LENGTH; i++)
      p[i] += i;
    CHECK(!omp_target_memcpy_async(blocks[to], p, sizeof result, 0, 0, devices[to], devices[from],
                                   1, &order));
  }
  CHECK(!omp_target_memcpy_async(result, blocks[0], sizeof result, 0, 0, host, 0, 1, &order));
  // Here the data passes through the host.
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target nowait device(devices[round % 2]) map(result) depend(inout : blocks)
    result[0] += result[1];
  }
#pragma omp taskwait
  CHECK(result[0] == ROUNDS * ROUNDS && result[LENGTH - 1] == ROUNDS * (LENGTH - 1));
#pragma omp depobj(order) destroy
  for (int i = 0; i < 2; i++)
    omp_target_free(blocks[i], devices[i]);
}

// gcc 16's omp_default_device.
static void default_device(void) {
  enum { DEFAULT_DEVICE = -5 };
  int value = 7, *p = llvm_omp_target_alloc_device(sizeof *p, DEFAULT_DEVICE);
  CHECK(p && !omp_target_memcpy(p, &value, sizeof *p, 0, 0, DEFAULT_DEVICE, host));
#pragma omp target map(value) is_device_ptr(p) device(host ? DEFAULT_DEVICE : 0)
  value += *p + omp_is_initial_device();
  CHECK(value == 14 && !omp_target_is_present(&value, DEFAULT_DEVICE));
  CHECK(omp_get_uid_from_device(DEFAULT_DEVICE) == omp_get_uid_from_device(0));
  llvm_omp_target_free_device(p, 0);
}

static void association(void) {
  int v[4] = {1, 2, 3, 4}, seen = 0;
  char *p = omp_target_alloc(64, 0);
  CHECK_EQUAL(omp_target_associate_ptr(v, p, sizeof v, 16, 0), 0);
  CHECK_EQUAL(omp_target_associate_ptr(v, p, sizeof v, 16, 0), 0);
  CHECK(omp_target_associate_ptr(v, p, sizeof v, 32, 0) != 0);
  CHECK(omp_get_mapped_ptr(&v[1], 0) == p + 20 && omp_get_mapped_ptr(v, host) == v);
#pragma omp target map(always, to : v)
  v[0] += v[3];
#pragma omp target exit data map(delete : v)
  CHECK(!omp_target_memcpy(&seen, p, sizeof seen, 0, 16, host, 0) && seen == 5 && v[0] == 1);
  CHECK(omp_target_disassociate_ptr(v, 0) == 0 && !omp_target_is_present(v, 0));
  CHECK(omp_target_disassociate_ptr(v, 0) != 0);
  omp_target_free(p, 0);
}

static void kinds_of_memory(void) {
  int *pinned = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc);
  int *shared = omp_alloc(sizeof(int), llvm_omp_target_shared_mem_alloc);
  int *device = llvm_omp_target_alloc_device(sizeof(int), 0);
  CHECK(omp_target_is_accessible(pinned, sizeof(int), 0));
  CHECK(omp_target_is_accessible(device, sizeof(int), 0));
  *pinned = 1;
  *shared = 2;
#pragma omp target is_device_ptr(pinned, shared, device)
  *pinned = *shared = *device = *pinned + *shared;
  CHECK(*pinned == 3 && *shared == 3);
  omp_free(pinned, llvm_omp_target_host_mem_alloc);
  omp_free(shared, llvm_omp_target_shared_mem_alloc);
  llvm_omp_target_free_device(device, 0);

  enum { LENGTH = 1 << 16 };
  static _Alignas(4096) int locked[LENGTH];
  CHECK(llvm_omp_target_lock_mem(locked, sizeof locked, 0));
#pragma omp target map(locked)
  locked[LENGTH - 1] = locked[0] + 4;
  llvm_omp_target_unlock_mem(locked, 0);
  CHECK_EQUAL(locked[LENGTH - 1], 4);
}

int main(void) {
  host = omp_get_initial_device();
  for (int first = 0; first <= host; first++)
    for (int second = 0; second <= host; second++) {
      round_trip(first, second, 100);
      round_trip(first, second, 3000001);
      boxes(first, second);
    }
  asynchronous();
  relay();
  default_device();
  association();
  kinds_of_memory();
  CHECK(!omp_target_alloc(0, 0) && !omp_target_alloc(SIZE_MAX, 0));
  CHECK(omp_target_memcpy(NULL, &host, 4, 0, 0, 0, host) != 0);
}
