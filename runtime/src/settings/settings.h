// The process-wide settings, read from the environment at the first use of the runtime.
#pragma once

#include "settings/hardware_subset.h"
#include "settings/icvs.h"
#include "settings/place_request.h"
#include "tomte_link.h"

#include <stdatomic.h>

enum {
  MAX_HELPERS = 256,
  MAX_HOST_DEVICES = 16,
  MAX_AFFINITY_FORMAT = 4095,
  MAX_VALUE_LENGTH = 65535,
};
#define MAX_STACK_BYTES ((size_t)1 << 40)

enum environment_display { DISPLAY_NOTHING, DISPLAY_STANDARD, DISPLAY_VERBOSE };
// The values of kmp_set_library.
enum library_mode { LIBRARY_SERIAL = 1, LIBRARY_TURNAROUND, LIBRARY_THROUGHPUT };

// OMP_ALLOCATOR as a memory space with traits. The allocator is made at its first use, and has
// the handle ENVIRONMENT_ALLOCATOR.
enum { ENVIRONMENT_ALLOCATOR = 999, ENVIRONMENT_TRAITS = 8 };
struct allocator_request {
  int space;
  uintptr_t values[ENVIRONMENT_TRAITS]; // of the traits with keys 1, 2 and so on
};

// OMP_THREADS_RESERVE.
enum { RESERVE_ALL = INT32_MAX };
struct thread_reserve {
  int structured;
  int free_agents;
};

// What KMP_AFFINITY says besides its places.
struct affinity_modifiers {
  enum topology_level granularity; // also that of the default places
  bool has_type;                   // so it overrides the other variables for binding
  bool ignores_mask;
  bool resets_primary;
  bool is_quiet;
};

struct tool_settings {
  bool enabled;
  bool debug;
  const char *libraries;
  const char *log;
  int64_t stall_nanoseconds; // 0 for never
  int stall_signal;          // 0 for none
};

struct settings {
  struct icvs initial_icvs;

  // OMP_NUM_THREADS and OMP_PROC_BIND, by nesting level. Element 0 is also in initial_icvs,
  // so neither list is empty. Until the CPUs are counted, a size of 0 stands for their number.
  int team_size_count;
  int32_t team_sizes[MAX_ACTIVE_LEVELS];
  int proc_bind_count;
  uint8_t proc_binds[MAX_ACTIVE_LEVELS];

  int cpu_count;      // what the affinity mask, the cgroup quota and other ranks leave to us
  size_t stack_bytes; // 0 for the system's default
  bool cancellation;
  bool repeatable_reductions; // even in the smallest teams
  bool inherits_float_mode;   // in regions from clang's ABI
  bool forces_monotonic;      // in every dynamic loop
  bool throttles_tasks;       // a creator that is far ahead of its team runs tasks itself
  bool display_affinity;
  int lasting_team_levels; // teams nested this deep keep their workers; see team/pool.h
  int league_thread_limit; // for all the teams of a league together; INT32_MAX if there is none
  int max_task_priority;
  int helper_count; // 0 if hidden helpers are off

  // How long a waiting thread spins before it sleeps: 0 when passive, INT64_MAX when active.
  _Atomic int64_t spin_nanoseconds;
  // nteams-var and teams-thread-limit-var; 0 if not set.
  _Atomic int league_size;
  _Atomic int teams_thread_limit;

  struct offload_settings offload;
  struct tool_settings tool;
  struct allocator_request allocator;
  struct place_request places;
  enum proc_bind league_bind; // of the initial threads of a league
  struct affinity_modifiers affinity;
  struct hardware_subset subset;
  const char *affinity_format; // the initial one
  struct thread_reserve reserve;
  bool affinity_to_stderr;
  bool leaves_masks_alone; // KMP_AFFINITY=disabled: sched_setaffinity is never called
  bool started_in_sandbox; // under a seccomp filter
  bool warnings;
  bool display_version;
  bool display_extensions; // KMP_SETTINGS
  enum environment_display display_environment;
  enum library_mode library_mode;
};

// Valid once settings_load has returned, which it has for every thread that the runtime knows.
extern struct settings settings;

// Reads the environment on the first call, from whichever thread. That needs little stack, and
// calls malloc only for reports, long values, texts that are kept and the order of KMP_AFFINITY.
void settings_load(void);
// Applies "NAME=value|NAME=value" over the environment. No other thread may be using the runtime.
void settings_assign(const char *assignments);

// Calls `visit` with each setting's name, its value, and what decided that value.
typedef void setting_visitor(const char *name, const char *value, const char *origin,
                             void *argument);
void settings_list(setting_visitor *visit, void *argument);
// The report of OMP_DISPLAY_ENV.
void settings_display(bool verbose);

// Changes that both variables and routines make.
void settings_set_binding(struct settings *into, enum proc_bind policy);
void settings_set_spin(struct settings *into, int64_t nanoseconds);
void settings_set_library_mode(struct settings *into, enum library_mode mode);
// Raises a stack size to the least that a thread can run the runtime on.
size_t settings_usable_stack(size_t bytes);
size_t settings_stack_or_default(size_t bytes);
