#include "settings/unused_variables.h"

#include "base/message.h"
#include "settings/scan.h"

#include <string.h>

// Words have a space between them, and a final * stands for any ending.
struct unused_variables {
  const char *names;
  const char *reason;
  const char *harmless_values; // which ask for what Tomte does anyway; any other gets a warning
};

#define ANY "*"
#define NONE ""
#define OFF "false 0 off no disabled"
#define ON "true 1 on yes enabled"

static const struct unused_variables table[] = {
    {"KMP_PLAIN_BARRIER* KMP_FORKJOIN_BARRIER* KMP_LOCK_KIND "
     "KMP_NUM_LOCKS_IN_BLOCK KMP_ADAPTIVE_LOCK_PROPS KMP_SPIN_BACKOFF_PARAMS KMP_USE_YIELD "
     "KMP_USER_LEVEL_MWAIT KMP_MWAIT_HINTS KMP_TPAUSE",
     "it tunes libomp's own barriers, locks and spinning", ANY},
    {"KMP_HOT_TEAMS_MODE KMP_DISP_NUM_BUFFERS KMP_DISP_HAND_THREAD "
     "KMP_TASKLOOP_MIN_TASKS KMP_MAX_TDGS KMP_LOAD_BALANCE_INTERVAL KMP_GTID_MODE "
     "KMP_ALL_THREADPRIVATE KMP_ALIGN_ALLOC KMP_MALLOC_POOL_INCR KMP_STACKOFFSET KMP_STACKPAD "
     "KMP_MONITOR_STACKSIZE",
     "it tunes libomp's own records and threads", ANY},
    {"KMP_DUPLICATE_LIB_OK KMP_INIT_AT_FORK KMP_IGNORE_MPPBEG KMP_IGNORE_MPPEND KMP_ABORT_DELAY",
     "Tomte starts, forks and ends in one way, and allows other runtimes beside it", ANY},
    {"KMP_FORKJOIN_FRAMES* KMP_ITT_PREPARE_DELAY KMP_FOR_TCHECK KMP_FOR_TPROFILE",
     "Tomte reports to tools through OMPT, and not Intel's ITT", ANY},
    {"KMP_DEBUG* KMP_A_DEBUG KMP_B_DEBUG KMP_C_DEBUG KMP_D_DEBUG KMP_E_DEBUG KMP_F_DEBUG KMP_DIAG "
     "KMP_PAR_RANGE KMP_DUMP_CATALOG KMP_STORAGE_MAP KMP_SPECULATIVE_STATSFILE KMP_STATS_* "
     "KMP_TDG_DOT GOMP_DEBUG",
     "it debugs the other runtime itself", ANY},
    {"ACC_* GOMP_OPENACC_DIM GOMP_RTEMS_THREAD_POOLS", "it is for OpenACC or RTEMS", ANY},
    {"LIBOMPTARGET_NUM_INITIAL_* LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD "
     "LIBOMPTARGET_MAP_FORCE_ATOMIC "
     "LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS LIBOMPTARGET_AMDGPU_* LIBOMPTARGET_LEVEL_ZERO_* "
     "LIBOMPTARGET_JIT_* LIBOMPTARGET_DEBUG LIBOMPTARGET_DEVICE_RTL_DEBUG",
     "it tunes or debugs LLVM's libomptarget", ANY},

    {"KMP_TOPOLOGY_METHOD", "the topology always comes from sysfs",
     "all hwloc cpuinfo /proc/cpuinfo cpuid* leaf* apic* x2apic*"},
    {"KMP_CPUINFO_FILE", "the topology always comes from sysfs", "/proc/cpuinfo"},
    {"KMP_HIDDEN_HELPER_AFFINITY", "hidden helpers are never bound", "none disabled"},
    {"KMP_INITIAL_THREAD_BIND", "the primary thread is bound with its team", ON},
    {"KMP_NESTING_MODE", "use a list in OMP_NUM_THREADS", "0"},
    {"KMP_DYNAMIC_MODE", "OMP_DYNAMIC counts only this process's threads", "thread* tl"},
    {"KMP_COMPOSABILITY TCM_ENABLE", "Tomte does not trade threads with oneTBB", OFF},
    {"KMP_REDUCTION_BARRIER*", "reductions always follow a tree of radix 4", NONE},
    {"KMP_SCHEDULE", "static and guided loops each have one algorithm",
     "static,balanced guided,iterative static,balanced;guided,iterative"},
    {"KMP_TASKING", "tasks can always be deferred", "2"},
    {"KMP_TASK_STEALING_CONSTRAINT KMP_FOREIGN_THREADS_THREADPRIVATE", "it is always on", ON},
    {"KMP_ATOMIC_MODE", "atomic updates have one mode", "0 1"},
    {"KMP_CONSISTENCY_CHECK", "use `tomte check`", "none"},
    {"KMP_HANDLE_SIGNALS", "Tomte leaves fatal signals to the program", OFF},
    {"OMP_AVAILABLE_DEVICES", "use CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES", NONE},
    {"LIBOMPTARGET_PROFILE*", "Tomte's libomptarget reports to `tomte trace` instead", NONE},
    {"LIBOMPTARGET_RECORD LIBOMPTARGET_RR_*", "Tomte's libomptarget records no kernels", OFF},
    {"LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT "
     "OMP_TEAM_LIMIT",
     "Tomte's libomptarget follows OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT", NONE},
    {"LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS OMPX_APU_MAPS",
     "Tomte's libomptarget has one way to map and attach", NONE},
};

static bool is_among(const char *words, const char *text, size_t length) {
  for (const char *end; *words; words = end + (*end == ' ')) {
    end = strchrnul(words, ' ');
    bool is_open = end[-1] == '*';
    size_t fixed = end - words - is_open;
    if ((is_open ? length >= fixed : length == fixed) && scan_common_length(text, words) >= fixed)
      return true;
  }
  return false;
}

static const struct unused_variables *find(const char *name, size_t length) {
  for (size_t row = 0; row < sizeof table / sizeof *table; row++)
    if (is_among(table[row].names, name, length))
      return &table[row];
  return NULL;
}

const char *unused_variable_reason(const char *assignment) {
  const struct unused_variables *row = find(assignment, strcspn(assignment, "="));
  return row ? row->reason : NULL;
}

bool unused_variable_check(const char *assignment, size_t length) {
  const char *equals = memchr(assignment, '=', length);
  if (!equals)
    return false;
  const char *name = assignment;
  size_t name_length = equals - assignment;
  const char *value = equals + 1;
  size_t value_length = length - name_length - 1;
  scan_trim(&name, &name_length);
  scan_trim(&value, &value_length);
  const struct unused_variables *row = find(name, name_length);
  if (row && value_length > 0 && !is_among(row->harmless_values, value, value_length))
    message_warn_always(NULL, "ignoring %.*s: %s", (int)name_length, name, row->reason);
  return row != NULL;
}
