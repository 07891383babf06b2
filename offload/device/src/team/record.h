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
extern SHARED uintptr_t tomte_records_made; // see record.c

// Gives all threads of the team the same records.
struct team_records *tomte_records_make(void);

INLINE struct team_records *records_if_any(void) {
  struct team_records *all = relaxed_load(&tomte_records, IN_BLOCK);
  if (all)
    gpu_fence_block(); // pairs with the one after the zeroing
  return all;
}

INLINE struct team_records *records(void) {
  struct team_records *all = records_if_any();
  if (!all) {
    all = tomte_records_make();
    relaxed_store(&tomte_records, all, IN_BLOCK);
  }
  return all;
}

// NULL if the team has no records.
INLINE struct thread_record *thread_record_if_any(void) {
  struct team_records *all = records_if_any();
  return all ? &all->threads[gpu_thread()] : NULL;
}

INLINE struct task_state *task_state_in(struct team_records *all, int32_t level) {
  return level == LEVEL_TEAM ? &all->initial_task : &all->threads[gpu_thread()].task;
}

INLINE struct task_state *task_state_to_change(void) {
  return task_state_in(records(), thread_level());
}

INLINE struct task_state task_state_at(int32_t level) {
  struct team_records *all = records_if_any();
  return all ? *task_state_in(all, level) : (struct task_state){0};
}

INLINE struct task_state task_state(void) { return task_state_at(thread_level()); }

#endif
