// malloc, allocators and dynamic shared memory in kernels.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run
#include "expect.h"

#include <stdint.h>
#include <stdlib.h>

enum { BLOCKS = 20000 };

static size_t size_of_block(int index) { return 1 + index * 7919 % (index % 100 ? 300 : 20000); }

// Far more than the heap passes through it, and blocks outlive their kernel.
TEST(blocks_do_not_overlap) {
  static unsigned char *blocks[BLOCKS];
#pragma omp target data map(alloc : blocks)
  for (int round = 0; round < 40; round++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < BLOCKS; i++) {
      blocks[i] = malloc(size_of_block(i));
      EXPECT(blocks[i] && (uintptr_t)blocks[i] % 16 == 0);
      memset(blocks[i], i + round, size_of_block(i));
    }
#pragma omp target teams distribute parallel for
    for (int i = BLOCKS - 1; i >= 0; i--) {
      for (size_t j = 0; j < size_of_block(i); j++)
        EXPECT(blocks[i][j] == (unsigned char)(i + round));
      free(blocks[i]);
    }
  }
}

// Needs the default heap of 128 MiB, with nothing left in it by other kernels.
TEST(freed_memory_merges) {
#pragma omp target
  for (int round = 0; round < 3; round++) {
    void *volatile most = malloc(120 << 20);
    void *volatile more = malloc(20 << 20);
    void *volatile absurd = malloc(SIZE_MAX - 8);
    EXPECT(most && !more && !absurd);
    free(most);
  }
}

TEST(the_rest_of_the_family) {
#pragma omp target parallel
  {
    int *volatile numbers = calloc(50, sizeof *numbers);
    EXPECT(numbers[49] == 0);
    numbers[49] = omp_get_thread_num();
    numbers = realloc(numbers, 4000); // NOLINT(bugprone-suspicious-realloc-usage)
    EXPECT(numbers[49] == omp_get_thread_num());
    free(numbers);
    void *volatile page = aligned_alloc(4096, 4096);
    EXPECT(page && (uintptr_t)page % 4096 == 0);
    free(page);
  }
}

TEST(allocator_traits) {
#pragma omp target
  {
    omp_alloctrait_t traits[] = {
        {omp_atk_alignment, 256}, {omp_atk_pool_size, 1000}, {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t pool = omp_init_allocator(omp_default_mem_space, 3, traits);
    omp_set_default_allocator(pool);
    char *first = omp_calloc(60, 10, omp_null_allocator);
    EXPECT(first && (uintptr_t)first % 256 == 0 && first[599] == 0);
    EXPECT(!omp_alloc(600, pool) && !omp_alloc(0, pool));
    first[599] = 42;
    first = omp_realloc(first, 5000, omp_high_bw_mem_alloc, omp_null_allocator);
    char *second = omp_aligned_alloc(1024, 600, pool);
    EXPECT(first[599] == 42 && second && (uintptr_t)second % 1024 == 0);
    omp_free(first, omp_null_allocator);
    omp_free(second, pool);
    omp_destroy_allocator(pool);

    omp_allocator_handle_t lenient = omp_init_allocator(omp_default_mem_space, 2, traits);
    char *large = omp_alloc(5000, lenient);
    EXPECT(large && (uintptr_t)large % 256 == 0);
    omp_free(large, lenient);
    omp_destroy_allocator(lenient);
  }
}

TEST(dynamic_shared_memory) {
#pragma omp target teams num_teams(20) ompx_dyn_cgroup_mem(100 * sizeof(int))
#pragma omp parallel num_threads(100)
  {
    int *slots = llvm_omp_target_dynamic_shared_alloc();
    slots[omp_get_thread_num()] = omp_get_team_num() + omp_get_thread_num();
#pragma omp barrier
    EXPECT(slots[99 - omp_get_thread_num()] == omp_get_team_num() + 99 - omp_get_thread_num());
  }
}
