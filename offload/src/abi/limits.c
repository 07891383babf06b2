#include "abi/limits.h"

#include "abi/export.h"
#include "abi/select.h"
#include "construct/grid.h"
#include "program/loader.h"

#include <limits.h>
#include <tomte_offload.h>

static _Thread_local struct tomte_launch_limits *probe;
static atomic_bool has_any_thread_probed; // until then launches need not look at `probe`
static const struct grid_limits host_limits = {INT_MAX, INT_MAX, 0};

static struct tomte_launch_limits for_program(struct grid_limits limits) {
  return (struct tomte_launch_limits){(int)limits.threads, (int)smaller(limits.teams, INT_MAX),
                                      limits.dynamic_shared_bytes};
}

EXPORT int tomte_get_device_limits(int device_num, struct tomte_launch_limits *limits) {
  struct device *device;
  if (!limits || !select_for_routine(__func__, device_num, &device))
    return -1;
  *limits = for_program(device ? grid_device_limits(device) : host_limits);
  return 0;
}

EXPORT void tomte_probe_next_region(struct tomte_launch_limits *limits) {
  atomic_store_explicit(&has_any_thread_probed, true, memory_order_relaxed);
  probe = limits;
  if (limits)
    *limits = (struct tomte_launch_limits){0};
}

static __attribute__((noinline)) bool answer(const char *location, struct device *device,
                                             const struct region *region) {
  struct tomte_launch_limits *limits = probe;
  if (!limits)
    return false;
  probe = NULL;
  struct kernel *kernel = NULL;
  failure failed = device ? loader_prepare(device) : NULL;
  if (device && !failed)
    failed = loader_find_kernel(device, region, &kernel);
  if (failed)
    tomte_link_error(location, "%s", failed);
  else
    *limits = for_program(kernel ? grid_kernel_limits(kernel) : host_limits);
  return true;
}

bool limits_answer_probe(const char *location, struct device *device, const struct region *region) {
  return atomic_load_explicit(&has_any_thread_probed, memory_order_relaxed) &&
         answer(location, device, region);
}
