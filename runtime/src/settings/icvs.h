// The internal control variables that every task has a copy of.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The values of omp_sched_t and omp_proc_bind_t.
enum schedule_kind { SCHEDULE_STATIC = 1, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED, SCHEDULE_AUTO };
enum proc_bind { BIND_FALSE, BIND_TRUE, BIND_PRIMARY, BIND_CLOSE, BIND_SPREAD };

enum {
  MAX_TEAM_SIZE = 32768,
  MAX_ACTIVE_LEVELS = 255,
};

// No padding, so that two sets compare with memcmp.
struct icvs {
  uintptr_t default_allocator; // an omp_allocator_handle_t
  int32_t team_size;           // the first element of nthreads-var
  int32_t thread_limit;        // INT32_MAX if there is none
  int32_t default_device;
  int32_t schedule_chunk; // 0 for the kind's default
  uint8_t schedule_kind;  // enum schedule_kind
  bool schedule_monotonic;
  uint8_t proc_bind; // enum proc_bind: the first element of bind-var
  uint8_t max_active_levels;
  bool dynamic;
  uint8_t list_position;   // the element of OMP_NUM_THREADS and OMP_PROC_BIND that is first here
  bool schedule_is_chosen; // until it is, each ABI has its own default for schedule(runtime)
  uint8_t unused;
};
_Static_assert(sizeof(struct icvs) == 32, "copied for every task");
