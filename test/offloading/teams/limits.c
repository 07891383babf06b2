// Teams get what they ask for, up to limits that the program can learn beforehand.
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s --check-prefixes=CHECK%if gpu %{,GPU%} --implicit-check-not=warning
#include "check.h"

#include <omp.h>
#include <tomte.h>

static int team_of(int asked) {
  int got = 0;
  // GPU: warning: {{.*}}limits.c:[[#@LINE+1]]:{{.*}} a team of 385 threads was asked for, but this kernel can have only 384 {{.*}} compiled for at most 384
#pragma omp target teams distribute parallel for num_teams(2) num_threads(asked)                   \
    ompx_attribute(__attribute__((launch_bounds(384), amdgpu_flat_work_group_size(1, 384))))       \
    reduction(max : got)
  for (int i = 0; i < 1000; i++)
    got = omp_get_num_threads();
  return got;
}

static void thread_limits(void) {
  struct tomte_launch_limits device, kernel;
  CHECK_EQUAL(tomte_get_device_limits(0, &device), 0);
  tomte_probe_next_region(&kernel);
  CHECK_EQUAL(team_of(1), 0);
  CHECK(kernel.threads >= 384 && kernel.threads <= device.threads && kernel.teams >= 65535);
  CHECK_EQUAL(team_of(3), 3);
  if (kernel.threads == 384) {
    CHECK_EQUAL(team_of(384), 384);
    CHECK_EQUAL(team_of(385), 384);
    CHECK_EQUAL(team_of(1000), 384);
  }
  int teams = 0, limit = 0;
#pragma omp target teams num_teams(37) thread_limit(3) reduction(+ : teams) reduction(max : limit)
#pragma omp parallel reduction(max : limit) reduction(+ : teams)
  {
    teams += omp_get_thread_num() == 0;
    limit = omp_get_num_threads();
  }
  CHECK(teams == 37 && limit >= 1 && limit <= 3);
}

static int sum_in_shared_memory(int count) {
  int total = 0;
#pragma omp target teams num_teams(3) ompx_dyn_cgroup_mem(count * sizeof(int)) reduction(+ : total)
  {
#pragma omp parallel for
    for (int i = 0; i < count; i++)
      ((int *)llvm_omp_target_dynamic_shared_alloc())[i] = omp_get_team_num();
    for (int i = 0; i < count; i++)
      total += ((int *)llvm_omp_target_dynamic_shared_alloc())[i];
  }
  return total;
}

static void print_error(const char *message, void *unused) {
  (void)unused;
  fprintf(stderr, "caught %s\n", message);
}

int main(void) {
  thread_limits();
  CHECK_EQUAL(sum_in_shared_memory(13000), 39000);
  tomte_set_error_handler(print_error, NULL);
  // CHECK: caught {{.*}} 40000000 bytes of dynamic shared memory were asked for, but this kernel can have only
  CHECK_EQUAL(sum_in_shared_memory(10000000), 0);
  CHECK_EQUAL(sum_in_shared_memory(10), 30);
}
