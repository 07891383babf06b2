// The entry points that only other compilers call: Intel's, older releases of clang, and gcc's
// trunk. Those that Tomte lacks say so.
// REQUIRES: gcc
// RUN: %compile
// RUN: %run
// RUN: not %run unsupported 2>&1 | FileCheck %s
// CHECK: error: this program calls __kmpc_get_taskid, which Tomte does not provide
#include "team_sizes.h"

#include <dlfcn.h>
#include <stdbool.h>

#define SITE void *, int
int __kmpc_ok_to_fork(void *);
void __kmpc_push_num_threads_list(SITE, unsigned, int *);
void __kmpc_fork_call(void *, int, void (*)(int *, int *, int *), ...);
int __kmpc_barrier_master(SITE);
void __kmpc_end_barrier_master(SITE);
void *__kmpc_copyprivate_light(SITE, void *);
void __kmpc_init_lock(SITE, void **), __kmpc_set_lock(SITE, void **);
void __kmpc_unset_lock(SITE, void **), __kmpc_destroy_lock(SITE, void **);
void __kmpc_init_nest_lock_with_hint(SITE, void **, uintptr_t);
void __kmpc_unset_nest_lock(SITE, void **), __kmpc_destroy_nest_lock(SITE, void **);
int __kmpc_test_lock(SITE, void **), __kmpc_test_nest_lock(SITE, void **);
int *__kmpc_calloc(int, size_t, size_t, uintptr_t);
int *__kmpc_realloc(int, void *, size_t, uintptr_t, uintptr_t);
void __kmpc_set_default_allocator(int, uintptr_t);
uintptr_t __kmpc_get_default_allocator(int);
void __kmpc_get_taskid(void);
int kmp_get_cancellation_status(int);
bool GOMP_has_masked_thread_num(int);
_Complex int GOMP_loop_static_worksharing(void), GOMP_distribute_static_worksharing(void);

static void count_member(int *gtid, int *number, int *members) { count_up(members); }

static void regions(int size) {
  int members = 0;
  CHECK(__kmpc_ok_to_fork(NULL));
  __kmpc_push_num_threads_list(NULL, 0, 1, (int[]){size + 1});
  __kmpc_fork_call(NULL, 1, count_member, &members);
  CHECK_EQUAL(members, size + 1);
}

static void synchronisation(int size) {
  int arrived = 0, seen = 0;
  void *lock;
  __kmpc_init_lock(NULL, 0, &lock);
#pragma omp parallel
  {
    __kmpc_set_lock(NULL, 0, &lock);
    CHECK(!__kmpc_test_lock(NULL, 0, &lock));
    arrived++;
    __kmpc_unset_lock(NULL, 0, &lock);
    if (__kmpc_barrier_master(NULL, 0)) {
      CHECK_EQUAL(omp_get_thread_num(), 0);
      seen = arrived;
      __kmpc_end_barrier_master(NULL, 0);
    }
    CHECK_EQUAL(seen, size);
    bool is_last = omp_get_thread_num() == size - 1;
    CHECK(__kmpc_copyprivate_light(NULL, 0, is_last ? &seen : NULL) == &seen);
    CHECK(!kmp_get_cancellation_status(1));
  }
  __kmpc_destroy_lock(NULL, 0, &lock);
  __kmpc_init_nest_lock_with_hint(NULL, 0, &lock, omp_sync_hint_contended);
  for (int depth = 1; depth <= 2; depth++)
    CHECK_EQUAL(__kmpc_test_nest_lock(NULL, 0, &lock), depth);
  for (int depth = 1; depth <= 2; depth++)
    __kmpc_unset_nest_lock(NULL, 0, &lock);
  __kmpc_destroy_nest_lock(NULL, 0, &lock);
}

static void allocators(void) {
  uintptr_t handle = *(const uintptr_t *)dlsym(RTLD_DEFAULT, "omp_const_mem_alloc");
  __kmpc_set_default_allocator(0, handle);
  CHECK(__kmpc_get_default_allocator(0) == handle && handle == omp_const_mem_alloc);
  int *values = __kmpc_calloc(0, 2, sizeof *values, handle);
  values[0] = 7;
  values = __kmpc_realloc(0, values, 1000, handle, handle);
  CHECK(values[0] == 7 && values[1] == 0);
  omp_free(values, handle);
}

static void check_team_place(int size) {
  _Complex int place = GOMP_distribute_static_worksharing();
  CHECK(__real__ place == size && __imag__ place == omp_get_team_num());
}

static void gcc_trunk(int size) {
#pragma omp parallel
  {
    _Complex int place = GOMP_loop_static_worksharing();
    CHECK(__real__ place == size && __imag__ place == omp_get_thread_num());
    CHECK_EQUAL(GOMP_has_masked_thread_num(1), omp_get_thread_num() == 1);
  }
#pragma omp teams distribute num_teams(3)
  for (int team = 0; team < 3; team++)
    check_team_place(3);
  CHECK(dlvsym(RTLD_DEFAULT, "GOMP_barrier_ext", "GOMP_6.0.2"));
}

int main(int count, char **arguments) {
  if (count > 1)
    __kmpc_get_taskid();
  allocators();
  AT_TEAM_SIZES(regions, synchronisation, gcc_trunk);
}
