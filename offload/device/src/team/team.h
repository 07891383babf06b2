// The state of a team, which is one block, and each thread's place in it.
//
// Only the outermost parallel region has more than one thread. So a thread's place is its nesting
// level alone: at level 1 it is a member of the region, and at any other level it is on its own.
// The level is also the "gtid" that compiled code gets and hands back, which makes it a constant
// in the code of a region. Other code reads it from tomte_levels.
//
// Each variable is a global of its own, written with a constant where the kernel starts. Once the
// runtime is inlined, the optimiser folds the loads for each kernel and drops the stores, and a
// plain loop is left with no shared memory. That takes it time in proportion to the loads times the
// stores, so an inlined entry point reads each variable about once, and long paths are NOINLINE.
// A store in a NOINLINE function stops the folding for every kernel in the image.
#ifndef TOMTE_DEVICE_TEAM_H
#define TOMTE_DEVICE_TEAM_H

#include "device_abi.h"
#include "gpu/gpu.h"

// The compiler's description of a place in the source.
struct ident {
  int32_t unused[4];
  const char *source; // ";file;function;line;column;;"
};

enum { LEVEL_TEAM = 0, LEVEL_REGION = 1, LEVEL_MAX = UINT8_MAX };

extern SHARED uint8_t tomte_levels[GPU_MAX_BLOCK_SIZE];
extern SHARED uint8_t tomte_mode; // enum kernel_mode
extern SHARED bool tomte_may_nest;

// The threads in the outermost region. Outside narrower regions, SPMD kernels keep WHOLE_BLOCK;
// generic kernels never have it.
enum { WHOLE_BLOCK = 0 };
extern SHARED uint32_t tomte_region_size;

// Returns the number. Pass through it any value from which the program could tell how iterations
// are shared among the teams. The note that it leaves keeps the host from choosing other shares.
INLINE uint32_t revealing_share(uint32_t number) {
  GPU_NOTE(NOTE_NEEDS_ITS_SHARE, number);
  __builtin_assume(number <= INT32_MAX);
  return number;
}

INLINE int32_t thread_level(void) { return tomte_levels[gpu_thread()]; }
INLINE void thread_set_level(int32_t level) { tomte_levels[gpu_thread()] = (uint8_t)level; }

INLINE bool kernel_is_generic(void) { return tomte_mode == KERNEL_MODE_GENERIC; }

// A kernel is "written as SPMD" if clang's front end made it so, as for a combined loop. Each
// thread then has its own copy of the team's variables, and runs no statement of the program's
// outside a parallel region. In a kernel that the optimiser has "turned SPMD", all threads run the
// team's code with the same values, and its side effects are left to thread 0.
INLINE bool kernel_is_written_spmd(void) { return tomte_mode == KERNEL_MODE_SPMD; }

INLINE uint32_t generic_main_thread(void) {
  return (gpu_block_size() - 1) & ~(gpu_warp_size() - 1);
}

INLINE uint32_t generic_worker_count(void) {
  return gpu_block_size() - MIN(gpu_block_size(), gpu_warp_size());
}

// The one thread that acts for the team outside parallel regions.
INLINE bool thread_is_main(void) {
  return gpu_thread() == (kernel_is_generic() ? generic_main_thread() : 0);
}

INLINE uint32_t thread_limit_in(enum kernel_mode mode) {
  return mode == KERNEL_MODE_GENERIC ? MAX(generic_worker_count(), 1U) : gpu_block_size();
}

INLINE uint32_t threads_in_region(uint32_t size) {
  return size == WHOLE_BLOCK ? gpu_block_size() : size;
}
INLINE uint32_t region_size(void) { return threads_in_region(tomte_region_size); }

// A region of one thread may be run by a generic kernel's main thread.
INLINE uint32_t region_member(void) { return tomte_region_size == 1 ? 0 : gpu_thread(); }

// The size of the innermost team of a thread at this level, and the thread's number in it.
INLINE uint32_t team_size_at(int32_t level) { return level == LEVEL_REGION ? region_size() : 1; }
INLINE uint32_t member_at(int32_t level) { return level == LEVEL_REGION ? region_member() : 0; }

// The lanes of this warp that belong to the region. Lanes beyond the block may be among them.
INLINE lane_mask lanes_of_region(uint32_t size) {
  return size == WHOLE_BLOCK ? ~(lane_mask)0 : gpu_first_lanes(size - (gpu_thread() - gpu_lane()));
}

#endif
