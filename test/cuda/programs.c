// What only a mock can show of programs on NVIDIA GPUs. The argument chooses the case.
// RUN: %compile -fopenmp-version=60
// RUN: env CUDA_MOCK_GPUS=sm_90,sm_90,sm_90,sm_90,sm_90,sm_90,sm_90:no-memory-operations,sm_90:no-peers %run ring
// RUN: for gpu in sm_90 sm_90:no-memory-operations sm_90:no-concurrent-managed; do \
// RUN:   for case in pause managed printing own_context; do \
// RUN:     env CUDA_MOCK_GPUS=$gpu,$gpu %run $case > out || exit; done; \
// RUN:   env CUDA_MOCK_GPUS=$gpu:small %run scarce_memory || exit; \
// RUN:   for n in 1 8 300; do \
// RUN:     env CUDA_MOCK_GPUS=$gpu CUDA_MOCK_FAULT=memory:$n not %run chain $n 2>&1 \
// RUN:       | FileCheck %s --check-prefix=FAULT || exit; done; done
// RUN: env CUDA_MOCK_GPUS=sm_80,sm_90,sm_89 %run uid | FileCheck %s --check-prefix=UID
// RUN: env CUDA_MOCK_GPUS=sm_89 not %run uid 2>&1 | FileCheck %s --check-prefix=OTHER
// UID: 1 device, GPU-01112131-4151-6171-8191-a1b1c1d1e1f1
// OTHER: the Mock GPU 0 (sm_89) cannot run this program: it was built for sm_90, and needs --offload-arch=sm_89
#include "check.h"
#include "cuda_mock.h"

#include <cuda.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { LENGTH = 1000 };

static void add_one_later(int *values, int device, omp_depend_t order) {
#pragma omp target nowait is_device_ptr(values) device(device) depend(depobj : order)
  for (int index = 0; index < LENGTH; index++)
    values[index]++;
}

// An array goes round eight GPUs without touching the host, which submits it all before any is
// done.
static void ring(void) {
  enum { GPUS = 8 };
  CHECK_EQUAL(omp_get_num_devices(), GPUS);
  int values[LENGTH] = {0}, *copies[GPUS];
  omp_depend_t order = NULL;
#pragma omp depobj(order) depend(inout : values)
  for (int gpu = 0; gpu < GPUS; gpu++) {
    copies[gpu] = omp_target_memset(omp_target_alloc(sizeof values, gpu), 0, sizeof values, gpu);
    add_one_later(copies[gpu], gpu, order);
#pragma omp taskwait
  }
  struct cuda_mock_counts before = cuda_mock_counts();
  cuda_mock_hold(true);
  for (int gpu = 0; gpu < GPUS; gpu++) {
    int next = (gpu + 1) % GPUS;
    CHECK(!omp_target_memcpy_async(copies[next], copies[gpu], sizeof values, 0, 0, next, gpu, 1,
                                   &order));
    add_one_later(copies[next], next, order);
  }
  while (cuda_mock_counts().kernels < before.kernels + GPUS)
    usleep(100);
  cuda_mock_hold(false);
#pragma omp taskwait
  struct cuda_mock_counts after = cuda_mock_counts();
  CHECK_EQUAL(after.waits_for_peers, GPUS - 1);
  CHECK_EQUAL(after.host_copies, before.host_copies);
  CHECK_EQUAL(after.peer_copies, GPUS);
  CHECK_EQUAL(after.direct_copies, GPUS - 2);
  CHECK(!omp_target_memcpy(values, copies[0], sizeof values, 0, 0, GPUS, 0));
  CHECK(values[0] == GPUS + 1 && values[LENGTH - 1] == GPUS + 1);
}

// A hard pause gives everything back to the driver, and peers find each other again afterwards.
static void pause_and_resume(void) {
  for (int round = 1; round <= 3; round++) {
    int x = 0, *first = omp_target_alloc(sizeof x, 0), *second = omp_target_alloc(sizeof x, 1);
    for (int link = 0; link < 100; link++) {
#pragma omp target nowait map(x) is_device_ptr(first) depend(inout : x)
      *first = ++x;
    }
#pragma omp taskwait
    CHECK(!omp_target_memcpy(second, first, sizeof x, 0, 0, 1, 0) && x == 100);
    omp_target_free(first, 0);
    omp_target_free(second, 1);
    CHECK_EQUAL(omp_pause_resource(omp_pause_hard, 0), 0);
    if (round == 2)
      CHECK_EQUAL(omp_pause_resource(omp_pause_hard, 1), 0);
    struct cuda_mock_counts left = cuda_mock_counts();
    CHECK_EQUAL(left.direct_copies, round);
    CHECK_EQUAL(left.contexts, round != 2);
    CHECK(left.contexts || left.allocations + left.streams + left.events + left.modules == 0);
  }
}

static void managed(void) {
  int *shared = llvm_omp_target_alloc_shared(2 * sizeof *shared, 0);
  for (int round = 0; round < 20; round++) {
#pragma omp target is_device_ptr(shared)
    shared[0] = round;
    CHECK_EQUAL(shared[0], round);
    shared[1] = 0;
    for (int link = 0; link < round; link++) {
#pragma omp target nowait map(shared[1 : 1]) depend(inout : shared)
      shared[1]++;
    }
#pragma omp taskwait
    CHECK_EQUAL(shared[1], round);
  }
}

// The driver writes a kernel's output only in a call that waits for the kernel.
static void printing(void) {
  for (int round = 0; round < 20; round++) {
    int flushes = cuda_mock_counts().output_flushes;
    for (int link = 0; link <= round; link++) {
#pragma omp target nowait depend(inout : flushes)
      printf("link %d\n", link);
    }
#pragma omp taskwait
    CHECK(cuda_mock_counts().output_flushes > flushes);
  }
}

static void own_context(void) {
  CUcontext own, current;
  CHECK(!cuInit(0) && !cuDevicePrimaryCtxRetain(&own, 1) && !cuCtxSetCurrent(own));
  int x = 0;
#pragma omp target map(x)
  x++;
  CHECK(!cuCtxGetCurrent(&current) && current == own && x == 1);
}

// Neither the cache nor room to grow may cost a program that fits its memory.
static void scarce_memory(void) {
  char *bytes = calloc(47 << 20, 1);
  for (size_t size = 2 << 20; size < 45 << 20; size += size / 16) {
#pragma omp target map(alloc : bytes[ : size])
    bytes[size - 1] = 1;
  }
}

static void chain(long faulty) {
  int x = 0;
#pragma omp target enter data map(to : x)
  for (long link = 1; link < 2000; link++)
    if (link == faulty) {
    // FAULT: has failed: {{.*}}CUDA_ERROR_ILLEGAL_ADDRESS{{.*}} it was running {{.*}}_chain_l[[#@LINE+1]] (
#pragma omp target nowait map(x) depend(inout : x)
      x--;
    } else {
#pragma omp target nowait map(x) depend(inout : x)
      x++;
    }
#pragma omp taskwait
}

static void uid(void) {
  int count = 0;
#pragma omp target map(count)
  count++;
  printf("%d device, %s\n", count * omp_get_num_devices(), omp_get_uid_from_device(0));
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {{"ring", ring},
               {"pause", pause_and_resume},
               {"managed", managed},
               {"printing", printing},
               {"own_context", own_context},
               {"scarce_memory", scarce_memory},
               {"uid", uid}};
  if (argc > 2)
    chain(strtol(argv[2], NULL, 10));
  size_t index = 0;
  while (strcmp(argv[1], cases[index].name) != 0)
    CHECK(++index < sizeof cases / sizeof *cases);
  cases[index].run();
}
