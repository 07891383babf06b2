// The process-wide settings, read from the environment at the first use of the runtime.
#pragma once

#include "settings/icvs.h"
#include "tomte_link.h"

#include <stdatomic.h>

enum { MAX_HELPERS = 256 };

struct settings {
  struct icvs initial_icvs;

  // OMP_NUM_THREADS and OMP_PROC_BIND, by nesting level. Element 0 is also in initial_icvs.
  int team_size_count;
  int32_t team_sizes[MAX_ACTIVE_LEVELS];
  int proc_bind_count;
  uint8_t proc_binds[MAX_ACTIVE_LEVELS];

  int cpu_count;      // what the affinity mask and the cgroup quota leave to the process
  size_t stack_bytes; // 0 for the system's default
  bool cancellation;
  bool display_affinity;
  int max_task_priority;
  int helper_count; // 0 if hidden helpers are off

  // How long a waiting thread spins before it sleeps: 0 when passive, INT64_MAX when active.
  _Atomic int64_t spin_nanoseconds;
  // nteams-var and teams-thread-limit-var; 0 if not set.
  _Atomic int league_size;
  _Atomic int teams_thread_limit;

  struct offload_settings offload;
};

// Valid once settings_load has returned, which it has for every thread that the runtime knows.
extern struct settings settings;

// Reads the environment on the first call, from whichever thread.
void settings_load(void);
