// The settings of an empty environment, and the changes that several sources make to them.
#include "settings/settings.h"

#include <omp.h>
#include <pthread.h>

enum { DEFAULT_SPIN_NANOSECONDS = 1000000, MIN_STACK_BYTES = 128 * 1024 };

struct settings settings = {
    .initial_icvs = {.default_allocator = omp_default_mem_alloc,
                     .thread_limit = INT32_MAX,
                     .schedule_kind = SCHEDULE_STATIC,
                     .max_active_levels = 1},
    .team_size_count = 1,
    .proc_bind_count = 1,
    .inherits_float_mode = true,
    .throttles_tasks = true,
    .lasting_team_levels = 1,
    .league_thread_limit = INT32_MAX,
    .league_bind = BIND_SPREAD,
    .helper_count = 8,
    .spin_nanoseconds = DEFAULT_SPIN_NANOSECONDS,
    .offload = {.host_devices = 1, .runs_ahead = true},
    .tool = {.enabled = true, .libraries = "", .log = "disabled"},
    .affinity = {.granularity = TOPOLOGY_CORE},
    .affinity_format = "OMP: pid %P tid %i thread %n bound to OS proc set {%A}",
    .reserve = {.structured = 1},
    .warnings = true,
    .library_mode = LIBRARY_THROUGHPUT,
};

void settings_set_binding(struct settings *into, enum proc_bind policy) {
  into->initial_icvs.proc_bind = into->proc_binds[0] = policy;
  into->proc_bind_count = 1;
}

void settings_set_spin(struct settings *into, int64_t nanoseconds) {
  atomic_store_explicit(&into->spin_nanoseconds, nanoseconds, memory_order_relaxed);
}

void settings_set_library_mode(struct settings *into, enum library_mode mode) {
  if (mode == LIBRARY_TURNAROUND)
    atomic_store_explicit(&into->spin_nanoseconds, INT64_MAX, memory_order_relaxed);
  else if (atomic_load_explicit(&into->spin_nanoseconds, memory_order_relaxed) == INT64_MAX)
    atomic_store_explicit(&into->spin_nanoseconds, DEFAULT_SPIN_NANOSECONDS, memory_order_relaxed);
  into->library_mode = mode;
}

size_t settings_usable_stack(size_t bytes) {
  return bytes < MIN_STACK_BYTES ? MIN_STACK_BYTES : bytes;
}

size_t settings_stack_or_default(size_t bytes) {
  // glibc gives threads only 2 MiB when the stack limit is "unlimited", as it often is on clusters.
  enum { SMALLEST_DEFAULT_STACK = 8 << 20 };
  if (bytes > 0)
    return bytes;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes < SMALLEST_DEFAULT_STACK ? SMALLEST_DEFAULT_STACK : bytes;
}
