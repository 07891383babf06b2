#include "host/region.h"

#include "tomte_link.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

// Each team's dynamic shared memory, made when it first asks.
struct host_region {
  const struct plugin_launch *launch;
  pthread_mutex_t lock;
  void **shared;
  size_t teams;
};

static void call_with_addresses(const struct plugin_launch *launch) {
  void **addresses[launch->argument_count];
  for (size_t index = 0; index < launch->argument_count; index++)
    addresses[index] = &launch->arguments[index];
  tomte_link_call((void (*)(void))launch->kernel, (void *)addresses, NULL, 0, NULL);
}

static void call_kernel(void *argument) {
  const struct plugin_launch *launch = ((struct host_region *)argument)->launch;
  if (launch->passes_addresses) {
    call_with_addresses(launch);
    return;
  }
  void *const *words = launch->arguments;
  size_t count = launch->argument_count;
  if (launch->passes_block) {
    tomte_link_call((void (*)(void))launch->kernel, (void *)words, NULL, 0, NULL);
    return;
  }
  tomte_link_call((void (*)(void))launch->kernel, count > 0 ? words[0] : NULL,
                  count > 1 ? words[1] : NULL, count > 2 ? count - 2 : 0, words + 2);
}

void host_region_run(const struct plugin_launch *launch) {
  struct host_region region = {.launch = launch, .lock = PTHREAD_MUTEX_INITIALIZER};
  tomte_link_run_region(call_kernel, &region, launch->device_number, (int)launch->threads[0]);
  for (size_t team = 0; team < region.teams; team++)
    free(region.shared[team]);
  free(region.shared);
}

const void *host_region_context(void) {
  const struct host_region *region = tomte_link_region_argument();
  return region ? region->launch->context : NULL;
}

__attribute__((visibility("default"))) void *llvm_omp_target_dynamic_shared_alloc(void) {
  struct host_region *region = tomte_link_region_argument();
  size_t size = region ? region->launch->dynamic_shared_bytes : 0;
  if (!size)
    return NULL;
  size_t team = omp_get_team_num();
  pthread_mutex_lock(&region->lock);
  if (!region->shared && (region->shared = calloc(omp_get_num_teams(), sizeof *region->shared)))
    region->teams = omp_get_num_teams();
  bool failed =
      !region->shared || (!region->shared[team] && posix_memalign(&region->shared[team], 64, size));
  pthread_mutex_unlock(&region->lock);
  if (failed)
    tomte_link_fatal(NULL, "out of host memory: a team needs %zu bytes of dynamic shared memory",
                     size);
  return region->shared[team];
}

__attribute__((visibility("default"))) void *llvm_omp_get_dynamic_shared(void) {
  return llvm_omp_target_dynamic_shared_alloc();
}

// For flang's kernels, in offload/device/fortran/kernel_host.c.
__attribute__((visibility("default"))) void tomte_host_region_clauses(int32_t *teams,
                                                                      int32_t *threads) {
  const struct host_region *region = tomte_link_region_argument();
  *teams = region->launch->asked_teams;
  *threads = region->launch->asked_threads;
}
