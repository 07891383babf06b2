// Entering and leaving the implicit task of a parallel region, and how the main thread of a
// generic kernel hands a region to its workers.
#ifndef TOMTE_DEVICE_REGION_H
#define TOMTE_DEVICE_REGION_H

#include "team/record.h"

extern volatile bool tomte_has_sized_regions __asm__(SIZED_REGIONS_SYMBOL);

// Returns what region_leave needs.
INLINE struct task_state region_enter(int32_t outer_level) {
  struct task_state outer = {0};
  struct team_records *all = records_if_any();
  if (all) {
    outer = *task_state_in(all, outer_level);
    *task_state_in(all, LEVEL_REGION) = (struct task_state){
        .icvs = outer.icvs, .depth = outer.depth, .taskgroups = outer.taskgroups};
  }
  thread_set_level(MIN(outer_level + 1, (int32_t)LEVEL_MAX));
  return outer;
}

INLINE void region_leave(int32_t outer_level, struct task_state outer) {
  thread_set_level(outer_level);
  struct thread_record *record = outer_level == LEVEL_TEAM ? NULL : thread_record_if_any();
  if (record)
    record->task = outer;
}

// Workers wait at a barrier, run tomte_work with tomte_work_arguments, and meet the main thread at
// a second barrier. NULL ends them. The optimiser may write a worker loop of its own into a kernel,
// so these steps are part of the compiler's interface.
typedef void (*region_wrapper)(int16_t unused, int32_t level);
typedef void **argument_list;
typedef void *argument;
enum { SHARED_ARGUMENTS = 16 };

extern SHARED region_wrapper tomte_work;
extern SHARED argument_list tomte_work_arguments;
extern SHARED argument tomte_shared_arguments[SHARED_ARGUMENTS];

#endif
