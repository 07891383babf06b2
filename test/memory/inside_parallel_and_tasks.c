// Blocks are allocated in tasks and freed by other threads, from an allocator that each thread
// makes for itself. The pool would run dry if one byte went uncounted.
// RUN: %compile
// RUN: env OMP_NUM_THREADS=1 %run
// RUN: env OMP_NUM_THREADS=8 %run
#include "check.h"
#include <omp.h>

enum { ROUNDS = 300, ROWS = 8, LONGEST = 1 + (ROUNDS - 1) * 13, OVERHEAD = 32 + 256 - 16 };

static void fill_and_free(int round, omp_allocator_handle_t allocator) {
  int length = 1 + round * 13;
  int **rows = omp_alloc(ROWS * sizeof *rows, omp_default_mem_alloc);
  for (int row = 0; row < ROWS; row++) {
#pragma omp task
    {
      rows[row] = omp_alloc(length * sizeof(int), allocator);
      CHECK(rows[row] && (uintptr_t)rows[row] % 256 == 0);
      for (int i = 0; i < length; i++)
        rows[row][i] = round + row + i;
    }
  }
#pragma omp taskwait
  for (int row = 0; row < ROWS; row++) {
#pragma omp task
    {
      for (int i = 0; i < length; i++)
        CHECK_EQUAL(rows[row][i], round + row + i);
#pragma omp critical
      omp_free(rows[row], row % 2 ? allocator : omp_null_allocator);
    }
  }
#pragma omp taskwait
  omp_free(rows, omp_default_mem_alloc);
}

int main(void) {
#pragma omp parallel
  {
    omp_alloctrait_t traits[] = {{omp_atk_alignment, 256},
                                 {omp_atk_pool_size, ROWS * (sizeof(int) * LONGEST + OVERHEAD)},
                                 {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t mine = omp_init_allocator(omp_default_mem_space, 3, traits);
#pragma omp for schedule(dynamic)
    for (int round = 0; round < ROUNDS; round++)
      fill_and_free(round, mine);
    omp_destroy_allocator(mine);
  }
}
