// Every variable of the runtime; the files that declare them say what they mean.
//
// Without LTO, clang pastes the runtime into each source file and makes all that it defines
// private. A variable defined there would exist once for each file, so the copy for pasting leaves
// this file out, and the variables come from the archive.
#include "base/environment.h"
#include "base/fault.h"
#include "base/heap.h"
#include "base/warning.h"
#include "constructs/escaping.h"
#include "constructs/loop.h"
#include "constructs/outlined.h"
#include "constructs/reduction.h"
#include "team/barrier.h"
#include "team/region.h"

// The host writes these, so the optimiser must neither drop them nor assume their values.
CONSTANT struct device_environment tomte_environment __attribute__((used, retain, weak));
const void **CONSTANT tomte_latest_kernel __attribute__((used, retain, weak));

uint32_t tomte_fault_claimed, tomte_fault_written;
uintptr_t tomte_warned_of[DEVICE_MOST_WARNINGS];
volatile bool tomte_has_sized_regions;
outlined_function tomte_some_region;
int32_t tomte_max_teams, tomte_teams_thread_limit;

#define PER_TEAM SHARED UNINITIALIZED
typedef void **variable_list;

PER_TEAM uint8_t tomte_levels[GPU_MAX_BLOCK_SIZE];
PER_TEAM uint8_t tomte_mode;
PER_TEAM bool tomte_may_nest;
PER_TEAM uint32_t tomte_region_size;
PER_TEAM uint32_t tomte_warps_arrived, tomte_barrier_generation;
PER_TEAM team_records_pointer tomte_records;
PER_TEAM uintptr_t tomte_records_made;
PER_TEAM region_wrapper tomte_work;
PER_TEAM argument_list tomte_work_arguments;
PER_TEAM argument tomte_shared_arguments[SHARED_ARGUMENTS];
PER_TEAM char tomte_shared_stack[SHARED_STACK_SIZE] __attribute__((aligned(HEAP_ALIGNMENT)));
PER_TEAM uint32_t tomte_shared_stack_used;
PER_TEAM bool tomte_in_doacross;
PER_TEAM struct dispatched_loop tomte_loop;
PER_TEAM launch_environment_pointer tomte_launch;
PER_TEAM uint32_t tomte_slot_size;
PER_TEAM bool tomte_chunk_is_default, tomte_loop_spans_league;
PER_TEAM bool tomte_team_is_last;
PER_TEAM variable_list tomte_copyprivate_list;
