// Intel's routines.
// RUN: %compile
// RUN: %run
#include "check.h"
#include <limits.h>
#include <omp.h>
#include <sched.h>

static void waiting(void) {
  kmp_set_blocktime(7);
  CHECK_EQUAL(kmp_get_blocktime(), 7);
  kmp_set_library_turnaround();
  CHECK(kmp_get_library() == 2 && kmp_get_blocktime() == INT_MAX);
  kmp_set_library_serial();
  CHECK(omp_get_max_threads() == 1 && kmp_get_blocktime() < INT_MAX);
}

static void defaults(void) {
  omp_set_dynamic(0);
  omp_set_default_device(4);
  kmp_set_defaults("OMP_NUM_THREADS=3|KMP_AFFINITY=granularity=fine,compact");
  CHECK_EQUAL(omp_get_default_device(), 4);
#pragma omp parallel
  {
    CHECK_EQUAL(omp_get_num_threads(), 3);
    CHECK_EQUAL(omp_get_place_num(), omp_get_thread_num() % omp_get_num_procs());
  }
}

static void masks(void) {
  kmp_affinity_mask_t mask;
  kmp_create_affinity_mask(&mask);
  int last = kmp_get_affinity_max_proc() - 1;
  CHECK(kmp_set_affinity(&mask) != 0);
  CHECK_EQUAL(kmp_set_affinity_mask_proc(last + 1, &mask), -1);
  CHECK_EQUAL(kmp_set_affinity_mask_proc(last, &mask), 0);
  CHECK_EQUAL(kmp_set_affinity(&mask), 0);
  CHECK_EQUAL(sched_getcpu(), last);
  CHECK_EQUAL(kmp_unset_affinity_mask_proc(last, &mask), 0);
  CHECK_EQUAL(kmp_get_affinity_mask_proc(last, &mask), 0);
  CHECK_EQUAL(kmp_get_affinity(&mask), 0);
  CHECK_EQUAL(kmp_get_affinity_mask_proc(last, &mask), 1);
  kmp_destroy_affinity_mask(&mask);
}

static void memory(void) {
  char *text = kmp_aligned_malloc(10, 256);
  CHECK_EQUAL((uintptr_t)text % 256, 0U);
  text[9] = 'x';
  text = kmp_realloc(text, 1000);
  CHECK(text[9] == 'x');
  kmp_free(text);
}

int main(void) {
  waiting();
  defaults();
  masks();
  memory();
}
