#include "settings/variables.h"

#include "base/heap.h"
#include "base/message.h"
#include "settings/scan.h"
#include "settings/settings.h"

#include <stdlib.h>
#include <string.h>

#define FIELD(member) .offset = offsetof(struct settings, member)
#define ICV(member) FIELD(initial_icvs.member)
#define WHOLE .offset = 0

const struct variable variables[] = {
    {"KMP_WARNINGS", &form_boolean, FIELD(warnings)},
    {"KMP_SETTINGS", &form_boolean, FIELD(display_extensions)},
    {"KMP_VERSION", &form_boolean, FIELD(display_version)},
    {"OMP_DISPLAY_ENV", &form_display, FIELD(display_environment)},

    {"OMP_NUM_THREADS", &form_team_sizes, WHOLE, .per_device = true},
    {"OMP_DYNAMIC", &form_boolean, ICV(dynamic), .per_device = true},
    {"KMP_ALL_THREADS", &form_limit, ICV(thread_limit), .overrides = "OMP_THREAD_LIMIT"},
    {"KMP_DEVICE_THREAD_LIMIT", &form_limit, ICV(thread_limit), .overrides = "OMP_THREAD_LIMIT"},
    {"OMP_THREAD_LIMIT", &form_limit, ICV(thread_limit), .per_device = true},
    {"OMP_THREADS_RESERVE", &form_reserve, FIELD(reserve)},
    {"OMP_NUM_TEAMS", &form_shared_limit, FIELD(league_size), .per_device = true},
    {"OMP_TEAMS_THREAD_LIMIT", &form_shared_limit, FIELD(teams_thread_limit), .per_device = true},
    {"KMP_TEAMS_THREAD_LIMIT", &form_limit, FIELD(league_thread_limit)},
    {"KMP_HOT_TEAMS_MAX_LEVEL", &form_count, FIELD(lasting_team_levels)},
    {"OMP_SCHEDULE", &form_schedule, WHOLE, .per_device = true},
    {"KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE", &form_boolean, FIELD(forces_monotonic)},
    {"OMP_CANCELLATION", &form_boolean, FIELD(cancellation)},
    {"OMP_MAX_TASK_PRIORITY", &form_count, FIELD(max_task_priority)},
    {"KMP_ENABLE_TASK_THROTTLING", &form_boolean, FIELD(throttles_tasks)},
    {"KMP_FORCE_REDUCTION", &form_reduction_method, FIELD(repeatable_reductions),
     .overrides = "KMP_DETERMINISTIC_REDUCTION"},
    {"KMP_DETERMINISTIC_REDUCTION", &form_boolean, FIELD(repeatable_reductions)},
    {"KMP_INHERIT_FP_CONTROL", &form_boolean, FIELD(inherits_float_mode)},
    {"OMP_ALLOCATOR", &form_allocator, WHOLE},

    {"GOMP_STACKSIZE", &form_stack_kibibytes, FIELD(stack_bytes), .overrides = "OMP_STACKSIZE"},
    {"OMP_STACKSIZE", &form_stack_kibibytes, FIELD(stack_bytes)},
    {"KMP_STACKSIZE", &form_stack_bytes, FIELD(stack_bytes), .overrides = "OMP_STACKSIZE"},

    {"OMP_WAIT_POLICY", &form_wait_policy, WHOLE},
    {"KMP_LIBRARY", &form_library, WHOLE, .overrides = "OMP_WAIT_POLICY"},
    {"GOMP_SPINCOUNT", &form_spin_count, WHOLE, .overrides = "KMP_BLOCKTIME"},
    {"KMP_BLOCKTIME", &form_block_time, WHOLE},

    {"OMP_DISPLAY_AFFINITY", &form_boolean, FIELD(display_affinity)},
    {"OMP_AFFINITY_FORMAT", &form_affinity_format, FIELD(affinity_format)},
    {"GOMP_CPU_AFFINITY", &form_cpu_affinity, WHOLE, .overrides = "OMP_PLACES"},
    {"OMP_PLACES", &form_places, WHOLE},
    {"OMP_PROC_BIND", &form_proc_bind, WHOLE},
    {"KMP_AFFINITY", &form_kmp_affinity, WHOLE, .overrides = "OMP_PLACES"},
    {"KMP_TEAMS_PROC_BIND", &form_league_bind, WHOLE},
    {"KMP_PLACE_THREADS", &form_subset, FIELD(subset), .overrides = "KMP_HW_SUBSET"},
    {"KMP_HW_SUBSET", &form_subset, FIELD(subset)},

    {"OMP_NESTED", &form_nested, WHOLE, .per_device = true},
    {"OMP_MAX_ACTIVE_LEVELS", &form_active_levels, WHOLE, .per_device = true},

    {"OMP_DEFAULT_DEVICE", &form_device, ICV(default_device), .per_device = true},
    {"OMP_TARGET_OFFLOAD", &form_offload_policy, FIELD(offload.policy)},
    {"LIBOMP_NUM_HIDDEN_HELPER_THREADS", &form_helper_count, FIELD(helper_count)},
    {"LIBOMP_USE_HIDDEN_HELPER_TASK", &form_helper_switch, FIELD(helper_count),
     .overrides = "LIBOMP_NUM_HIDDEN_HELPER_THREADS"},
    {"LIBOMPTARGET_INFO", &form_flags, FIELD(offload.info)},
    {"LIBOMPTARGET_SHARED_MEMORY_SIZE", &form_bytes, FIELD(offload.dynamic_shared_bytes)},
    {"LIBOMPTARGET_STACK_SIZE", &form_bytes, FIELD(offload.device_stack_bytes)},
    {"LIBOMPTARGET_HEAP_SIZE", &form_bytes, FIELD(offload.device_heap_bytes)},
    {"TOMTE_HOST_DEVICES", &form_host_devices, FIELD(offload.host_devices)},
    {"TOMTE_RUN_AHEAD", &form_boolean, FIELD(offload.runs_ahead)},
    {"TOMTE_GCC_ON_HOST_DEVICE", &form_boolean, FIELD(offload.gcc_on_host_device)},
    {"TOMTE_GCC_KEEP_KERNELS", &form_boolean, FIELD(offload.gcc_keeps_kernels)},

    {"OMP_TOOL", &form_enabled, FIELD(tool.enabled)},
    {"OMP_TOOL_LIBRARIES", &form_text, FIELD(tool.libraries), .privileged = true},
    {"OMP_TOOL_VERBOSE_INIT", &form_text, FIELD(tool.log), .privileged = true},
    {"TOMTE_STALL_TIMEOUT", &form_stall_timeout, FIELD(tool.stall_nanoseconds)},
    {"TOMTE_STALL_SIGNAL", &form_stall_signal, FIELD(tool.stall_signal)},
    {"OMP_DEBUG", &form_enabled, FIELD(tool.debug)},
};

_Static_assert(sizeof variables / sizeof *variables == VARIABLE_COUNT, "count the new variable");

// Frees the text that the variable's field pointed into before.
static void keep_text(const struct variable *variable, char *text) {
  static char *kept[VARIABLE_COUNT];
  assert(!variable->per_device);
  free(kept[variable - variables]);
  kept[variable - variables] = text;
}

bool variable_read(const struct variable *variable, const char *name, const char *value,
                   size_t length, struct settings *into) {
  if (length > MAX_VALUE_LENGTH) {
    message_warn_always(NULL, "ignoring %s: its value has %zu characters, and the limit is %d",
                        name, length, MAX_VALUE_LENGTH);
    return false;
  }
  const struct form *form = variable->form;
  if (!form->verbatim)
    scan_trim(&value, &length);
  // A program may first use OpenMP from inside malloc, so ordinary values do without it.
  char short_text[128];
  char *long_text =
      form->keeps_text || length >= sizeof short_text ? heap_allocate(length + 1, 1) : NULL;
  char *text = long_text ? long_text : short_text;
  *(char *)mempcpy(text, value, length) = '\0';

  enum { SHOWN = 60 };
  bool accepted = form->read(text, (char *)into + variable->offset);
  if (!accepted)
    message_warn_always(NULL, "ignoring %s=\"%.*s%s\": expected %s", name, SHOWN, text,
                        length > SHOWN ? "..." : "", form->accepted);
  if (accepted && form->keeps_text)
    keep_text(variable, long_text);
  else if (long_text) // a program may have replaced free too
    free(long_text);
  return accepted;
}
