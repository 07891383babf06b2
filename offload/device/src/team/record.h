// State for each thread that few kernels need: changed ICVs, tasks and the rarer loops.
//
// It would crowd shared memory, so a team gets it from the heap when one of its threads first
// asks, and frees it at the end of the kernel. All zeroes is the initial state. In a kernel that
// never asks, tomte_records folds to NULL and takes every use of the records with it.
#ifndef TOMTE_DEVICE_RECORD_H
#define TOMTE_DEVICE_RECORD_H

#include "team/team.h"

// What a task, implicit or explicit, inherits from its parent.
struct icvs {
  uintptr_t allocator;
  int32_t threads;
  uint32_t schedule_kind;
  int32_t schedule_chunk;
  int32_t default_device;
  bool has_default_device;
  bool dynamic;
  bool forbids_active_regions;
};

struct task_state {
  struct icvs icvs;
  struct task *explicit_task; // NULL in an implicit task
  uint16_t depth;             // how many explicit tasks this thread is inside
  uint16_t taskgroups;        // and how many task groups
  bool is_final;
};

struct thread_record {
  struct task_state task;
  // A loop that this thread has to itself, from its start until its only chunk is taken.
  uint64_t own_loop_first, own_loop_count;
  // How many chunks of the region's static loop this thread has taken.
  uint64_t chunks_taken;
  bool holds_ordered_turn;
  int32_t *distribute_is_last; // see loop.h
};

struct team_records {
  struct task_state initial_task; // at level 0
  struct task *unfinished_tasks;  // see task_graph.c
  uint32_t unfinished_lock;
  struct thread_record threads[];
};

typedef struct team_records *team_records_pointer;
extern SHARED team_records_pointer tomte_records;
extern SHARED uint32_t tomte_records_claimed;

struct team_records *tomte_records_create(void);

INLINE struct team_records *records_if_any(void) { return relaxed_load(&tomte_records, IN_BLOCK); }

INLINE struct team_records *records(void) {
  if (!records_if_any()) {
    lane_mask lanes = gpu_active_lanes();
    if (relaxed_or(&tomte_records_claimed, 1, IN_BLOCK) == 0)
      relaxed_store(&tomte_records, tomte_records_create(), IN_BLOCK);
    gpu_warp_sync(lanes);
    while (!records_if_any())
      ;
  }
  gpu_fence_block(); // pairs with the one in tomte_records_create
  return records_if_any();
}

INLINE struct thread_record *thread_record(void) { return &records()->threads[gpu_thread()]; }

INLINE struct task_state *task_state_in(struct team_records *all, int32_t level) {
  return level == LEVEL_TEAM ? &all->initial_task : &all->threads[gpu_thread()].task;
}

INLINE struct task_state *task_state_to_change(void) {
  return task_state_in(records(), thread_level());
}

INLINE struct task_state task_state_at(int32_t level) {
  struct team_records *all = records_if_any();
  if (!all)
    return (struct task_state){0};
  gpu_fence_block();
  return *task_state_in(all, level);
}

INLINE struct task_state task_state(void) { return task_state_at(thread_level()); }

#endif
