// Each allocator trait and fallback, and the allocation routines.
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s --implicit-check-not=tomte:
// RUN: not %run abort 2>&1 | FileCheck %s --check-prefix=ABORT
// ABORT: error: cannot allocate 101 bytes from allocator {{.*}} abort_fb
#include "check.h"
#include <omp.h>
#include <string.h>

#ifndef SANITIZED
#define SANITIZED 0
#endif

#define ALLOCATOR(...)                                                                             \
  omp_init_allocator(omp_default_mem_space,                                                        \
                     sizeof((omp_alloctrait_t[]){__VA_ARGS__}) / sizeof(omp_alloctrait_t),         \
                     (omp_alloctrait_t[]){__VA_ARGS__})

static int is_aligned(const void *memory, size_t alignment) {
  return memory && (uintptr_t)memory % alignment == 0;
}

static void predefined(void) {
  for (uintptr_t handle = omp_null_allocator; handle <= omp_thread_mem_alloc; handle++) {
    char *memory = omp_aligned_calloc(128, 10, 100, handle);
    CHECK(is_aligned(memory, 128) && memory[0] == 0 && memory[999] == 0);
    memset(memory, 1, 1000);
    omp_free(memory, handle);
    CHECK(!omp_alloc(0, handle));
    CHECK(!omp_alloc(SIZE_MAX - 8, handle));
    CHECK(!omp_calloc(SIZE_MAX / 2, 4, handle));
  }
  omp_free(NULL, omp_null_allocator);
  char *shared = omp_calloc(1, 8, llvm_omp_target_shared_mem_alloc);
  CHECK(shared && shared[7] == 0);
  omp_free(shared, omp_null_allocator);
}

static void pools(void) {
  enum { POOL = 10000, RECORD = 32 };
  omp_allocator_handle_t strict =
      ALLOCATOR({omp_atk_pool_size, POOL}, {omp_atk_fallback, omp_atv_null_fb});
  omp_allocator_handle_t chained =
      ALLOCATOR({omp_atk_pool_size, 10}, {omp_atk_alignment, 512},
                {omp_atk_fallback, omp_atv_allocator_fb}, {omp_atk_fb_data, strict});
  omp_allocator_handle_t lenient = ALLOCATOR({omp_atk_pool_size, 10}, {omp_atk_alignment, 512});

  void *borrowed = omp_alloc(POOL / 2, chained);
  CHECK(is_aligned(borrowed, 512));
  CHECK(!omp_alloc(POOL / 2, strict) && !omp_alloc(POOL / 2, chained));
  omp_free(borrowed, chained);

  char *memory = omp_alloc(POOL / 2, strict);
  memory[59] = 'x';
  memory = omp_realloc(memory, POOL - RECORD, omp_null_allocator, omp_null_allocator);
  CHECK(memory && memory[59] == 'x');
  CHECK(!omp_alloc(1, strict) && !omp_realloc(memory, POOL - RECORD + 1, strict, strict));
  memory = omp_realloc(memory, 1000, lenient, strict);
  CHECK(is_aligned(memory, 512) && memory[59] == 'x');
  CHECK(!omp_realloc(memory, 0, lenient, lenient));
  memory = omp_realloc(NULL, POOL - RECORD, strict, omp_null_allocator);
  CHECK(memory);
  omp_free(memory, strict);

  omp_destroy_allocator(lenient);
  omp_destroy_allocator(chained);
  omp_destroy_allocator(strict);
}

static void resizing_without_traits(size_t alignment) {
  char *memory = omp_aligned_alloc(alignment, 60, omp_default_mem_alloc);
  CHECK(is_aligned(memory, alignment));
  memset(memory, 'x', 60);
  for (size_t bytes = 1 << 20; bytes >= 64; bytes /= 4) {
    memory = omp_realloc(memory, bytes, omp_null_allocator, omp_null_allocator);
    CHECK(memory && memory[0] == 'x' && memory[59] == 'x');
    memory[bytes - 1] = 'y';
  }
  CHECK(!omp_realloc(memory, 0, omp_null_allocator, omp_null_allocator));
}

static int locked_kibibytes(void) {
  FILE *status = fopen("/proc/self/status", "r");
  CHECK(status);
  int kibibytes = -1;
  for (char line[256]; fgets(line, sizeof line, status);)
    sscanf(line, "VmLck: %d", &kibibytes);
  fclose(status);
  return kibibytes;
}

static void pinning(void) {
  omp_allocator_handle_t pinned =
      ALLOCATOR({omp_atk_pinned, omp_atv_true}, {omp_atk_partition, omp_atv_interleaved});
  char *memory = omp_alloc(16384, pinned);
  memory[16383] = 1;
  // Sanitizers turn mlock into nothing.
  CHECK(locked_kibibytes() >= 16 || SANITIZED);
  omp_free(memory, pinned);
  CHECK_EQUAL(locked_kibibytes(), 0);
  omp_destroy_allocator(pinned);
}

static void clauses_and_defaults(void) {
  omp_allocator_handle_t aligned =
      ALLOCATOR({omp_atk_alignment, 4096}, {omp_atk_access, omp_atv_all});
  int value = 5;
#pragma omp parallel num_threads(2) firstprivate(value) allocate(aligned : value)
  {
    void *volatile address = &value;
    CHECK(is_aligned(address, 4096) && value == 5);
    omp_set_default_allocator(aligned);
    void *memory = omp_alloc(1, omp_null_allocator);
    CHECK(is_aligned(memory, 4096));
    omp_free(memory, omp_null_allocator);
  }
  CHECK_EQUAL(omp_get_default_allocator(), omp_default_mem_alloc);
  omp_destroy_allocator(aligned);
}

static void spaces(void) {
  CHECK_EQUAL(omp_get_device_allocator(0, omp_high_bw_mem_space), omp_high_bw_mem_alloc);
  CHECK_EQUAL(omp_get_devices_all_allocator(omp_default_mem_space), omp_default_mem_alloc);
  CHECK_EQUAL(omp_get_device_and_host_memspace(3, omp_const_mem_space), omp_null_mem_space);
  CHECK_EQUAL(omp_get_memspace_num_resources(omp_default_mem_space), 1);
}

static void refusals(void) {
  // CHECK: tomte: warning: omp_init_allocator: trait 0, with key 2 and value 48, is not valid
  CHECK_EQUAL(ALLOCATOR({omp_atk_alignment, 48}), omp_null_allocator);
  // CHECK: tomte: warning: omp_init_allocator: the fallback allocator_fb needs the trait fb_data
  CHECK_EQUAL(ALLOCATOR({omp_atk_fallback, omp_atv_allocator_fb}), omp_null_allocator);
  // CHECK: tomte: warning: omp_init_allocator: 77 is not a memory space
  CHECK_EQUAL(omp_init_allocator(77, 0, NULL), omp_null_allocator);
  // CHECK: tomte: warning: cannot allocate with alignment 24
  CHECK(!omp_aligned_alloc(24, 48, omp_default_mem_alloc));
}

int main(int argc, char **argv) {
  if (argc > 1)
    omp_alloc(101, ALLOCATOR({omp_atk_pool_size, 100}, {omp_atk_fallback, omp_atv_abort_fb}));
  predefined();
  pools();
  resizing_without_traits(1);
  resizing_without_traits(4096);
  pinning();
  clauses_and_defaults();
  spaces();
  refusals();
}
