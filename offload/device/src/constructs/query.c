// The omp_* routines that read and set ICVs, and those about the device and the time.
#include <omp.h>

#include "base/environment.h"
#include "constructs/reduction.h"
#include "constructs/schedule.h"
#include "team/record.h"

// Returns the number, and leaves a note that keeps the host from shrinking the teams.
INLINE uint32_t revealing_size(uint32_t number) {
  GPU_NOTE(NOTE_TELLS_TEAM_SIZE, number);
  __builtin_assume(number <= INT32_MAX);
  return number;
}

// Under a reduction, the link step may change which thread of a team runs an iteration.
INLINE uint32_t revealed_member_at(int32_t level) {
  return tomte_slot_size ? revealing_share(member_at(level)) : member_at(level);
}

ALWAYS_INLINE int omp_get_thread_num(void) { return (int)revealed_member_at(thread_level()); }
ALWAYS_INLINE int omp_get_num_threads(void) {
  return (int)revealing_size(team_size_at(thread_level()));
}
ALWAYS_INLINE int omp_get_thread_limit(void) {
  return (int)revealing_size(thread_limit_in(tomte_mode));
}
ALWAYS_INLINE int omp_get_team_num(void) { return (int)revealing_share(gpu_block()); }
ALWAYS_INLINE int omp_get_num_teams(void) { return (int)revealing_share(gpu_block_count()); }
ALWAYS_INLINE int omp_get_level(void) { return thread_level(); }

ALWAYS_INLINE int omp_get_active_level(void) {
  return thread_level() != LEVEL_TEAM && region_size() > 1;
}

ALWAYS_INLINE int omp_in_parallel(void) { return omp_get_active_level(); }

ALWAYS_INLINE int omp_get_ancestor_thread_num(int level) {
  return level < 0 || level > thread_level() ? -1 : (int)revealed_member_at(level);
}

ALWAYS_INLINE int omp_get_team_size(int level) {
  return level < 0 || level > thread_level() ? -1 : (int)revealing_size(team_size_at(level));
}

ALWAYS_INLINE void omp_set_num_threads(int num_threads) {
  task_state_to_change()->icvs.threads = MAX(num_threads, 1);
}

ALWAYS_INLINE int omp_get_max_threads(void) {
  int threads = task_state().icvs.threads;
  return threads ? threads : omp_get_thread_limit();
}

ALWAYS_INLINE void omp_set_dynamic(int dynamic_threads) {
  task_state_to_change()->icvs.dynamic = dynamic_threads;
}

ALWAYS_INLINE int omp_get_dynamic(void) { return task_state().icvs.dynamic; }

int omp_get_supported_active_levels(void) { return 1; }

ALWAYS_INLINE void omp_set_max_active_levels(int max_levels) {
  if (max_levels >= 0)
    task_state_to_change()->icvs.forbids_active_regions = max_levels == 0;
}

ALWAYS_INLINE int omp_get_max_active_levels(void) {
  return !task_state().icvs.forbids_active_regions;
}

ALWAYS_INLINE void omp_set_nested(int nested) {
  if (nested)
    omp_set_max_active_levels(omp_get_supported_active_levels());
}

int omp_get_nested(void) { return false; }

ALWAYS_INLINE void omp_set_schedule(omp_sched_t kind, int chunk_size) {
  struct icvs *icvs = &task_state_to_change()->icvs;
  bool is_static = (kind & ~omp_sched_monotonic) == omp_sched_static;
  icvs->schedule_kind = kind;
  icvs->schedule_chunk = MAX(chunk_size, is_static ? 0 : 1);
}

ALWAYS_INLINE void omp_get_schedule(omp_sched_t *kind, int *chunk_size) {
  struct runtime_schedule schedule = runtime_schedule();
  *kind = schedule.kind;
  *chunk_size = schedule.chunk;
}

int omp_get_cancellation(void) { return false; }
int omp_get_max_task_priority(void) { return tomte_environment.max_task_priority; }
int omp_is_free_agent(void) { return false; }
int omp_ancestor_is_free_agent(int level) { return false; }

// Code on a GPU starts no leagues, so these values are only there to be read back.
extern int32_t tomte_max_teams, tomte_teams_thread_limit;

void omp_set_num_teams(int num_teams) { tomte_max_teams = num_teams; }
void omp_set_teams_thread_limit(int thread_limit) { tomte_teams_thread_limit = thread_limit; }

int omp_get_max_teams(void) {
  return tomte_max_teams > 0 ? tomte_max_teams : tomte_environment.max_teams;
}

int omp_get_teams_thread_limit(void) {
  return tomte_teams_thread_limit > 0 ? tomte_teams_thread_limit
                                      : tomte_environment.teams_thread_limit;
}

// A GPU has no places.
omp_proc_bind_t omp_get_proc_bind(void) { return omp_proc_bind_false; }
int omp_get_num_places(void) { return 0; }
int omp_get_place_num_procs(int place_num) { return 0; }
void omp_get_place_proc_ids(int place_num, int *ids) {}
int omp_get_place_num(void) { return -1; }
int omp_get_partition_num_places(void) { return 0; }
void omp_get_partition_place_nums(int *place_nums) {}

int omp_is_initial_device(void) { return false; }
int omp_get_device_num(void) { return (int)tomte_environment.device_number; }
int omp_get_num_devices(void) { return (int)tomte_environment.device_count; }
int omp_get_initial_device(void) { return omp_get_num_devices(); }

int omp_get_num_procs(void) {
  return (int)(tomte_environment.hardware_parallelism * gpu_warp_size());
}

ALWAYS_INLINE void omp_set_default_device(int device_num) {
  struct icvs *icvs = &task_state_to_change()->icvs;
  icvs->default_device = device_num;
  icvs->has_default_device = true;
}

ALWAYS_INLINE int omp_get_default_device(void) {
  struct icvs icvs = task_state().icvs;
  return icvs.has_default_device ? icvs.default_device : tomte_environment.default_device;
}

double omp_get_wtick(void) { return 1.0 / (double)tomte_environment.clock_frequency; }
double omp_get_wtime(void) { return (double)gpu_clock() * omp_get_wtick(); }
