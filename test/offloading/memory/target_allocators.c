// libomp's allocators reach libomptarget's three kinds of memory, with traits, and blocks that
// the host cannot touch are resized and freed like any other.
// RUN: %compile
// RUN: %run
#include "check.h"
#include <omp.h>

enum { COUNT = 100, BYTES = COUNT * sizeof(int) };

static void count_up(int *values) {
#pragma omp target is_device_ptr(values)
  for (int i = 0; i < COUNT; i++)
    values[i] += i;
}

int main(void) {
  int *shared = omp_calloc(1, BYTES, omp_get_device_and_host_allocator(0, omp_default_mem_space));
  count_up(shared);
  CHECK_EQUAL(shared[COUNT - 1], COUNT - 1);
  omp_free(shared, omp_null_allocator);

  omp_alloctrait_t traits[] = {{omp_atk_alignment, 4096}, {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t on_device =
      omp_init_allocator(llvm_omp_target_device_mem_space, 2, traits);
  int *values = omp_calloc(1, BYTES, on_device);
  CHECK(values && (uintptr_t)values % 4096 == 0);
  count_up(values);
  values = omp_realloc(values, 2 * BYTES, omp_null_allocator, omp_null_allocator);
  count_up(values);
  values = omp_realloc(values, BYTES, llvm_omp_target_host_mem_alloc, on_device);
  CHECK_EQUAL(values[COUNT - 1], 2 * (COUNT - 1));
  omp_free(values, omp_null_allocator);
  omp_destroy_allocator(on_device);
}
