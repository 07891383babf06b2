// run-sched-var: the task's own value, else the device's initial one, else static in chunks of
// one, which keeps neighbouring threads on neighbouring memory.
#ifndef TOMTE_DEVICE_SCHEDULE_H
#define TOMTE_DEVICE_SCHEDULE_H

#include <omp.h>

#include "base/environment.h"
#include "team/record.h"

struct runtime_schedule {
  uint32_t kind; // an omp_sched_t
  int32_t chunk;
};

INLINE struct runtime_schedule runtime_schedule(void) {
  struct icvs icvs = task_state().icvs;
  if (icvs.schedule_kind)
    return (struct runtime_schedule){icvs.schedule_kind, icvs.schedule_chunk};
  if (tomte_environment.schedule_kind)
    return (struct runtime_schedule){tomte_environment.schedule_kind,
                                     tomte_environment.schedule_chunk};
  return (struct runtime_schedule){omp_sched_static, 1};
}

#endif
