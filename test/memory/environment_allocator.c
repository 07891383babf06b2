// OMP_ALLOCATOR names the default allocator, or describes one.
// RUN: %compile
// RUN: env OMP_ALLOCATOR=OMP_HIGH_BW_MEM_ALLOC %run
// RUN: env OMP_ALLOCATOR=omp_default_mem_space:alignment=4096,pool_size=8k,fallback=null_fb %run traits
#include "check.h"
#include <omp.h>

int main(int argc, char **argv) {
  if (argc == 1) {
    CHECK_EQUAL(omp_get_default_allocator(), omp_high_bw_mem_alloc);
    return 0;
  }
  void *memory = omp_alloc(1024, omp_get_default_allocator());
  CHECK(memory && (uintptr_t)memory % 4096 == 0);
  CHECK(!omp_alloc(1, omp_null_allocator));
  omp_free(memory, omp_null_allocator);
}
