// Deferred constructs keep what they were given, and follow their dependences.
// RUN: %compile
// RUN: %run
// RUN: env LIBOMP_NUM_HIDDEN_HELPER_THREADS=0 %run
#include "check.h"

#include <omp.h>
#include <string.h>

enum { LENGTH = 1000, STEPS = 50 };

static __attribute__((noinline)) void overwrite_stack(void) {
  volatile char bytes[4096];
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = 0x55;
}

static __attribute__((noinline)) void defer_sum(int *gate, int *values, int addend) {
  int weights[20] = {[19] = addend};
#pragma omp target enter data map(to : values[ : 4]) nowait depend(inout : *gate)
#pragma omp target firstprivate(weights) nowait depend(inout : *gate)
  values[1] += weights[19] + addend;
#pragma omp target exit data map(from : values[ : 4]) nowait depend(inout : *gate)
}

// Nothing can start before the event, so this would hang if a construct were not deferred.
static void constructs_outlive_their_caller(void) {
  int gate = 0, values[4] = {0};
  omp_event_handle_t opened = 0;
#pragma omp task depend(out : gate) detach(opened) shared(values)
  values[1] = 100;
  defer_sum(&gate, values, 1);
  defer_sum(&gate, values, 10);
  overwrite_stack();
  omp_fulfill_event(opened);
#pragma omp taskwait
  CHECK_EQUAL(values[1], 122);
}

static void chain_alternates_with_the_host(void) {
  static int cells[LENGTH];
  memset(cells, 0, sizeof cells);
#pragma omp target enter data map(to : cells) nowait depend(out : cells)
  for (int step = 0; step < STEPS; step++) {
#pragma omp target teams distribute parallel for nowait depend(inout : cells)
    for (int i = 0; i < LENGTH; i++)
      cells[i] = cells[i] == step ? step + 1 : -1;
    if (step % 10 == 0) {
#pragma omp target update from(cells) nowait depend(inout : cells)
#pragma omp task depend(in : cells)
      CHECK_EQUAL(cells[LENGTH - 1], step + 1);
    }
  }
#pragma omp target exit data map(from : cells) depend(inout : cells)
  CHECK(cells[0] == STEPS && cells[LENGTH - 1] == STEPS);
}

static void blocking_region_waits_for_its_dependences(void) {
  int value = 0, seen = 0;
#pragma omp target nowait depend(out : value) map(from : value)
  value = 5;
#pragma omp target depend(in : value) map(to : value) map(from : seen)
  seen = value;
  CHECK_EQUAL(seen, 5);
}

#if __GNUC__ == 12 // whose header lacks it
int omp_target_memcpy_async(void *to, const void *from, size_t size, size_t to_offset,
                            size_t from_offset, int to_device, int from_device, int count,
                            omp_depend_t *objects);
#endif

static void copy_follows_its_depend_object(void) {
  int *cell = omp_target_alloc(sizeof *cell, 0), seen = 0;
  omp_depend_t object;
#pragma omp depobj(object) depend(in : cell)
#pragma omp target nowait is_device_ptr(cell) depend(out : cell)
  *cell = 3;
  CHECK(!omp_target_memcpy_async(&seen, cell, sizeof seen, 0, 0, omp_get_initial_device(), 0, 1,
                                 &object));
#pragma omp taskwait
  CHECK_EQUAL(seen, 3);
  omp_target_free(cell, 0);
}

static void threads_offload_at_once(void) {
  int sums[8] = {0};
#pragma omp parallel for num_threads(8)
  for (int i = 0; i < 8; i++) {
    int *sum = &sums[i];
#pragma omp target data map(tofrom : sum[ : 1])
    {
      for (int step = 0; step < STEPS; step++) {
#pragma omp target nowait depend(inout : *sum)
        *sum += i;
      }
#pragma omp taskwait
    }
    CHECK_EQUAL(sums[i], i * STEPS);
  }
}

static void final_task_defers_nothing(void) {
#pragma omp task final(1)
  {
    int value = 0;
#pragma omp target nowait map(from : value)
    value = 1;
    CHECK(value);
  }
#pragma omp taskwait
}

static void run_all(void) {
  constructs_outlive_their_caller();
  chain_alternates_with_the_host();
  blocking_region_waits_for_its_dependences();
  final_task_defers_nothing();
}

int main(void) {
  run_all();
#pragma omp parallel num_threads(3)
#pragma omp single
  run_all();
  threads_offload_at_once();
  copy_follows_its_depend_object();
}
