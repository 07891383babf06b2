// Intel's extensions, which LLVM's libomp has too.
#include "abi/api/current.h"

#include "base/heap.h"
#include "base/message.h"
#include "os/clock.h"
#include "os/cpus.h"

#include <limits.h>

EXPORT size_t kmp_get_stacksize_s(void) {
  return settings_stack_or_default(loaded_settings()->stack_bytes);
}

EXPORT int kmp_get_stacksize(void) {
  size_t bytes = kmp_get_stacksize_s();
  return (int)MIN(bytes, INT_MAX);
}

EXPORT void kmp_set_stacksize_s(size_t size) {
  settings_load();
  if (size == 0 || size > MAX_STACK_BYTES)
    message_warn(NULL, "ignoring kmp_set_stacksize(%zd): expected 1 to %zu bytes", size,
                 MAX_STACK_BYTES);
  else
    settings.stack_bytes = settings_usable_stack(size);
}

EXPORT void kmp_set_stacksize(int size) { kmp_set_stacksize_s(size); }

// INT_MAX is for ever.
EXPORT int kmp_get_blocktime(void) {
  int64_t spin = atomic_load_explicit(&loaded_settings()->spin_nanoseconds, memory_order_relaxed);
  return (int)MIN(spin / MILLISECOND, INT_MAX);
}

EXPORT void kmp_set_blocktime(int milliseconds) {
  int64_t spin = milliseconds == INT_MAX ? INT64_MAX : (int64_t)MAX(milliseconds, 0) * MILLISECOND;
  settings_set_spin(loaded_settings(), spin);
}

EXPORT int kmp_get_library(void) { return loaded_settings()->library_mode; }

EXPORT void kmp_set_library(int mode) {
  struct icvs *icvs = current_icvs();
  if (mode < LIBRARY_SERIAL || mode > LIBRARY_THROUGHPUT) {
    message_warn(NULL, "ignoring kmp_set_library(%d): expected 1, 2 or 3", mode);
    return;
  }
  settings_set_library_mode(&settings, mode);
  icvs->team_size = mode == LIBRARY_SERIAL ? 1 : settings.initial_icvs.team_size;
}

EXPORT void kmp_set_library_serial(void) { kmp_set_library(LIBRARY_SERIAL); }
EXPORT void kmp_set_library_turnaround(void) { kmp_set_library(LIBRARY_TURNAROUND); }
EXPORT void kmp_set_library_throughput(void) { kmp_set_library(LIBRARY_THROUGHPUT); }

// Passes on to a task's ICVs whatever has changed among the initial ones.
static void adopt_changes(struct icvs *icvs, const struct icvs *before, const struct icvs *after) {
#define ADOPT(field) icvs->field = before->field == after->field ? icvs->field : after->field
  ADOPT(default_allocator);
  ADOPT(team_size);
  ADOPT(thread_limit);
  ADOPT(default_device);
  ADOPT(schedule_chunk);
  ADOPT(schedule_kind);
  ADOPT(schedule_is_chosen);
  ADOPT(schedule_monotonic);
  ADOPT(proc_bind);
  ADOPT(max_active_levels);
  ADOPT(dynamic);
#undef ADOPT
}

EXPORT void kmp_set_defaults(const char *assignments) {
  if (current_team()->level > 0) {
    message_warn(NULL, "ignoring kmp_set_defaults inside a parallel region");
    return;
  }
  struct icvs before = settings.initial_icvs;
  int helper_count = settings.helper_count;
  settings_assign(assignments);
  settings.helper_count = helper_count; // the numbering of gtids depends on it
  adopt_changes(current_icvs(), &before, &settings.initial_icvs);
  current_member()->placement = places_enter_initial();
}

// In libomp it raises how far a thread may run ahead through `nowait` loops. Tomte has no limit.
EXPORT void kmp_set_disp_num_buffers(UNUSED int count) {}

EXPORT void kmp_set_warnings_on(void) { message_enable_warnings(true); }
EXPORT void kmp_set_warnings_off(void) { message_enable_warnings(false); }

EXPORT int kmp_get_affinity_max_proc(void) {
  settings_load();
  int end = 0;
  FOR_EACH_CPU(cpu, places_process_mask()) { end = cpu + 1; }
  return end;
}

EXPORT void kmp_create_affinity_mask(kmp_affinity_mask_t *mask) {
  *mask = HEAP_NEW(struct cpu_mask);
}

EXPORT void kmp_destroy_affinity_mask(kmp_affinity_mask_t *mask) {
  free(*mask);
  *mask = NULL;
}

// As in libomp, KMP_AFFINITY=disabled makes these three fail.
EXPORT int kmp_get_affinity(kmp_affinity_mask_t *mask) {
  if (loaded_settings()->leaves_masks_alone)
    return -1;
  cpus_get_affinity(*mask);
  return 0;
}

// As in libomp, the thread's teams are no longer bound to places.
EXPORT int kmp_set_affinity(kmp_affinity_mask_t *mask) {
  struct thread *thread = thread_current();
  if (settings.leaves_masks_alone)
    return -1;
  thread->task->icvs.proc_bind = BIND_FALSE;
  return cpus_set_affinity(*mask);
}

EXPORT int kmp_set_thread_affinity_mask_initial(void) {
  thread_current()->bound_place = -1;
  return settings.leaves_masks_alone ? -1 : cpus_set_affinity(places_process_mask());
}

static int change_mask(int cpu, kmp_affinity_mask_t *mask, void (*change)(struct cpu_mask *, int)) {
  enum { NO_SUCH_CPU = -1, CPU_NOT_ALLOWED = -2 };
  if (cpu < 0 || cpu >= kmp_get_affinity_max_proc())
    return NO_SUCH_CPU;
  if (!cpu_mask_has(places_process_mask(), cpu))
    return CPU_NOT_ALLOWED;
  change(*mask, cpu);
  return 0;
}

EXPORT int kmp_set_affinity_mask_proc(int proc, kmp_affinity_mask_t *mask) {
  return change_mask(proc, mask, cpu_mask_add);
}
EXPORT int kmp_unset_affinity_mask_proc(int proc, kmp_affinity_mask_t *mask) {
  return change_mask(proc, mask, cpu_mask_remove);
}

EXPORT int kmp_get_affinity_mask_proc(int proc, kmp_affinity_mask_t *mask) {
  return proc < 0 || proc >= kmp_get_affinity_max_proc() ? -1 : cpu_mask_has(*mask, proc);
}

// The C library's heap has a cache for each thread, which is what these were for.
EXPORT void *kmp_malloc(size_t size) { return malloc(size); }
EXPORT void *kmp_calloc(size_t count, size_t size) { return calloc(count, size); }
EXPORT void *kmp_realloc(void *ptr, size_t size) { return realloc(ptr, size); }
EXPORT void kmp_free(void *ptr) { free(ptr); }

EXPORT void *kmp_aligned_malloc(size_t size, size_t alignment) {
  void *memory;
  return posix_memalign(&memory, MAX(alignment, sizeof memory), size) == 0 ? memory : NULL;
}
