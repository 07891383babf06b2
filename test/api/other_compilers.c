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
void *__kmpc_omp_task_alloc(SITE, int, size_t, size_t, void *);
int __kmpc_omp_task_with_deps(SITE, void *, int, void *, int, void *);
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

static void lead_nested_teams(int *gtid, int *number, int *members) {
#pragma omp parallel
#pragma omp parallel
#pragma omp parallel
  count_member(gtid, number, members);
}

// The last size of a list holds for all deeper levels.
static void nested_regions(void) {
  int members = 0, levels = omp_get_max_active_levels(), size = omp_get_max_threads();
  omp_set_max_active_levels(4);
  __kmpc_push_num_threads_list(NULL, 0, 3, (int[]){2, 1, 3});
  __kmpc_fork_call(NULL, 1, lead_nested_teams, &members);
  CHECK_EQUAL(members, 2 * 1 * 3 * 3);
#pragma omp parallel num_threads(2)
  CHECK_EQUAL(omp_get_max_threads(), size);
  omp_set_max_active_levels(levels);
}

static void regions(int size) {
  int members = 0;
  CHECK(__kmpc_ok_to_fork(NULL));
  __kmpc_push_num_threads_list(NULL, 0, 1, (int[]){size + 1});
  __kmpc_fork_call(NULL, 1, count_member, &members);
  CHECK_EQUAL(members, size + 1);
}

// It stands for `taskwait depend nowait`, here between two tasks that are otherwise unrelated.
static void task_without_body(int size) {
  enum { TIED = 1, TASK_BYTES = 40, IN = 1, INOUT = 3 };
  int first = 0, second = 0;
#pragma omp parallel num_threads(size)
#pragma omp single
  {
#pragma omp task depend(out : first)
    first = 1;
    size_t items[2][3] = {{(size_t)&first, sizeof first, IN},
                          {(size_t)&second, sizeof second, INOUT}};
    void *task = __kmpc_omp_task_alloc(NULL, 0, TIED, TASK_BYTES, 0, NULL);
    __kmpc_omp_task_with_deps(NULL, 0, task, 2, items, 0, NULL);
#pragma omp task depend(inout : second)
    second = first;
  }
  CHECK_EQUAL(second, 1);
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
  nested_regions();
  AT_TEAM_SIZES(regions, task_without_body, synchronisation, gcc_trunk);
}
