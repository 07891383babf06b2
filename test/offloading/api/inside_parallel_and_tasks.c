// Host and device allocation, target data regions, copies and taskwait are all
// used from a parallel loop and from the tasks it makes. Nothing may deadlock,
// and no mapping may be left behind.
// RUN: %compile
// RUN: %run | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %run | FileCheck %s
// RUN: env OMP_NUM_THREADS=6 %run | FileCheck %s
// CHECK: PASS
#include <omp.h>
#include <stdio.h>

static int job(int id) {
  int dev = omp_get_default_device(), host = omp_get_initial_device();
  int len = 50 + id, wrong = 0;
  size_t bytes = len * sizeof(int);
  int *in = omp_alloc(bytes, omp_default_mem_alloc);
  int *out = omp_alloc(bytes, omp_default_mem_alloc);
  int *raw = omp_target_alloc(bytes, dev);
  if (!in || !out || !raw)
    return 1;
  for (int i = 0; i < len; i++)
    in[i] = id + i;
  wrong += omp_target_memcpy(raw, in, bytes, 0, 0, dev, host) != 0;
#pragma omp target data map(from : out[0 : len])
  {
#pragma omp target nowait is_device_ptr(raw) map(alloc : out[0 : len])
    for (int i = 0; i < len; i++)
      out[i] = 3 * raw[i];
#pragma omp taskwait
  }
  for (int i = 0; i < len; i++)
    wrong += out[i] != 3 * (id + i);
  wrong += omp_target_is_present(out, dev) != 0;
  omp_target_free(raw, dev);
  omp_free(in, omp_default_mem_alloc);
  omp_free(out, omp_default_mem_alloc);
  return wrong;
}

int main(void) {
  int bad = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : bad)
  for (int i = 0; i < 100; i++) {
    int inner = -1;
#pragma omp task shared(inner)
    inner = job(2 * i);
    bad += job(2 * i + 1) != 0;
#pragma omp taskwait
    bad += inner != 0;
  }
  if (bad) {
    printf("FAIL: %d jobs went wrong\n", bad);
    return 1;
  }
  puts("PASS");
  return 0;
}
