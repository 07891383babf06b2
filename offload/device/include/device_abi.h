// What libomptarget and the GPU side of the runtime agree on, with the host's duties.
//
// Each record starts with the layout that LLVM 19's device runtime expects, so the host serves
// images that contain either runtime in the same way.
#ifndef TOMTE_DEVICE_ABI_H
#define TOMTE_DEVICE_ABI_H

#include <stddef.h>
#include <stdint.h>

// ---- Kernels ----------------------------------------------------------------------------------

#define KERNEL_ENVIRONMENT_SUFFIX "_kernel_environment"

enum kernel_mode {
  // A main thread runs the team's code and wakes workers for parallel regions. It has the last
  // warp to itself, so a team of N threads is a block of N plus one warp, and that sum must fit
  // the kernel's bound: max_threads, plus a warp if the link step has added one. With Tomte's
  // runtime N need not be whole warps, and a block of one warp or less is a team of one thread.
  KERNEL_MODE_GENERIC = 1,
  // Every thread runs the whole kernel. A team is a block, of any size.
  KERNEL_MODE_SPMD = 2,
  // Written as generic and turned SPMD by the optimiser. Launched as SPMD, but its trip count
  // counts teams, as a generic kernel's does, and not threads.
  KERNEL_MODE_TURNED_SPMD = KERNEL_MODE_GENERIC | KERNEL_MODE_SPMD,
};

enum any_share { ANY_SHARE_AND_TEAM_SIZE = 1, ANY_SHARE_BUT_TELLS_TEAM_SIZE };

// The compiler emits one as <kernel>_kernel_environment, and the optimiser rewrites it, so the
// host reads it from the image. A bound of zero or less is no bound.
struct kernel_environment {
  uint8_t uses_generic_state_machine;
  uint8_t may_nest_parallelism;
  uint8_t mode; // enum kernel_mode
  // Padding to the compiler. The link step sets it in a kernel that is one `distribute parallel
  // for` and cannot tell which team runs an iteration, or how many teams there are.
  uint8_t takes_any_share; // 0, or an enum any_share
  int32_t min_threads;
  int32_t max_threads;
  int32_t min_teams;
  int32_t max_teams;
  int32_t reduction_size; // bytes in a team's slot, or 0 if the kernel has no league reduction
  // Clang 23 has no such field. The slots that LLVM's runtime uses, whatever the grid.
  int32_t reduction_length;
  const void *ident;
  void *dynamic_environment;
};
_Static_assert(sizeof(struct kernel_environment) == 48, "the compiler's layout");

// Comments that the runtime leaves in a kernel's PTX, for the link step.
#define NOTE_TAKES_ANY_SHARE "tomte_takes_any_share" // its `distribute` has left the chunk open
#define NOTE_NEEDS_ITS_SHARE "tomte_needs_its_share" // a longer chunk would be visible, or slower
#define NOTE_TELLS_TEAM_SIZE "tomte_tells_team_size"
#define NOTE_INDEX_IN_LEAGUE "tomte_index_in_league" // the threads may swap these among themselves
#define NOTE_REDUCES_ARRAY "tomte_reduces_array"

enum { REDUCTION_MAX_GROUPS = 64 };

// Every kernel has one hidden parameter. Without a reduction over the league it is NULL, or for a
// kernel with takes_any_share a count: each thread then has that many iterations more than one in
// each of its team's chunks.
enum { MOST_EXTRA_ITERATIONS = 255 };

// With a reduction over the league, the hidden parameter is the address of this record in device
// memory. The host zeroes the counters once, and every kernel leaves them zero. Kernels that run
// one after another can therefore share a record and its slots; kernels that may overlap cannot.
struct launch_environment {
  uint32_t groups_arrived;
  uint32_t llvm_round;
  void *reduction_slots; // max(teams, reduction_length) slots, aligned to 128, with any contents
  uint32_t teams_arrived[REDUCTION_MAX_GROUPS];
};

// What LLVM 23's own runtime takes instead, under the same rules.
struct llvm_23_launch_environment {
  void *reduction_slots; // one for each team
  void *dynamic_memory_fallback;
  uint32_t teams_arrived;
  uint32_t dynamic_memory_size;
  uint8_t dynamic_memory_fallback_kind;
};

// The optimiser leaves this symbol in an image only if one of its parallel regions may ask for a
// number of threads. Without it, nothing in the image counts on more threads than it is given.
#define SIZED_REGIONS_SYMBOL "tomte_has_sized_regions"

// Grids and blocks are one-dimensional, except for ompx_bare kernels, which use no runtime.
// Dynamic shared memory is the launch's own: sharedMemBytes for CUDA, and for HSA the part of the
// group segment beyond the kernel's fixed size. The runtime takes none of it.

// ---- Fatal errors: assert, abort, the error directive, an exhausted heap ------------------------

// One for each device, zeroed, in host memory that the device can write. The first thread to fail
// writes the text, sets raised and traps. When the driver reports a failed kernel and raised is
// set, the host reports this text as the cause and ends the program.
struct device_fault {
  uint32_t raised;
  char text[1020]; // ends with a NUL and has no final newline
};

// A constant pointer, NULL until the host sets it. As a kernel starts, it stores the address of its
// kernel_environment there. After a fault the host can so tell which of a row of kernels it was.
#define LATEST_KERNEL_SYMBOL "tomte_latest_kernel"

// Fortran's STOP is a fault whose text is this, the exit status, a blank and any message.
#define DEVICE_STOP_PREFIX "exit status "

// ---- Warnings ---------------------------------------------------------------------------------

enum { DEVICE_MOST_WARNINGS = 64 };

// One for each device, zeroed, in host memory that the device can write. For each construct, the
// first thread to be refused takes the next entry, and writes `asked` last. The host prints an
// entry and clears `asked` before it reports the kernel complete.
struct device_warnings {
  uint32_t count; // of the entries taken, which may be more than there are
  struct reduced_team {
    uint32_t asked, granted; // threads
    char location[1016];     // the compiler's text; ends with a NUL
  } reduced_teams[DEVICE_MOST_WARNINGS];
};

// ---- printf -----------------------------------------------------------------------------------
//
// NVIDIA: the driver's vprintf. The driver prints only when the host synchronises through it, so
// for an image with an undefined symbol "vprintf" the host must not just poll for completion.
//
// AMD: a ring of records, one ring for each device, zeroed, in fine-grained host memory. Positions
// count bytes and never wrap; position p is bytes[p % DEVICE_OUTPUT_CAPACITY], and a record may
// straddle the end. A thread adds its record's size to reserved, waits until the record lies
// within DEVICE_OUTPUT_CAPACITY of consumed, fills it, and stores size last, with release order.
// The host loads the size at consumed with acquire order and, until that is zero: copies the record
// out, prints it to stdout, zeroes all its bytes, and advances consumed with release order.
// It does so before it reports a kernel complete or failed, and every few milliseconds while one
// runs, since a full ring blocks the kernel.

enum { DEVICE_OUTPUT_CAPACITY = 1 << 20, DEVICE_OUTPUT_MAX_RECORD = 8192 };

// After the arguments come the format and then the text of each %s, each ending with a NUL.
// Every conversion but %% has one argument, and so has each '*' before it: an integer or pointer
// (the format says how many of its low bits count), the bits of a double, or for %s the offset of
// its text in the record (0 for NULL). %n has an argument and does nothing.
struct device_output_record {
  uint32_t size; // of the whole record: a multiple of 8, at most DEVICE_OUTPUT_MAX_RECORD
  uint32_t argument_count;
  uint64_t arguments[];
};

struct device_output {
  _Alignas(128) uint64_t reserved; // written by the device
  _Alignas(128) uint64_t consumed; // written by the host
  _Alignas(128) unsigned char bytes[DEVICE_OUTPUT_CAPACITY];
};

// ---- The device -------------------------------------------------------------------------------

#define DEVICE_ENVIRONMENT_SYMBOL "__omp_rtl_device_environment"
// The link step adds this symbol to an image that never reads that one. The host can then do
// without the heap and the records in pinned memory, which take milliseconds to allocate.
#define UNREAD_ENVIRONMENT_SYMBOL "tomte_leaves_environment_unread"

// LIBOMPTARGET_HEAP_SIZE overrides it.
#define DEVICE_HEAP_DEFAULT_SIZE ((uint64_t)128 << 20)

// Only so much of the start of the heap has to be zero.
static inline uint64_t device_heap_control_size(uint64_t heap_size) {
  return heap_size / 256 + 256;
}

// A function that is declared indirect, or a word of a vtable.
struct indirect_call {
  void *host, *device;
};

// After loading an image and before its constructors, the host copies the start of this record to
// DEVICE_ENVIRONMENT_SYMBOL: as many bytes as the symbol has. An image may lack the symbol.
// Pointers are addresses that the device can use.
struct device_environment {
  uint32_t debug_kind; // 0
  uint32_t device_count;
  uint32_t device_number;
  uint32_t dynamic_shared_size; // LIBOMPTARGET_SHARED_MEMORY_SIZE
  uint64_t clock_frequency;     // ticks a second: 10^9 on NVIDIA, the agent's timestamp rate on AMD
  const struct indirect_call *indirect_calls; // sorted by host address, or NULL
  uint64_t indirect_call_count;
  uint64_t hardware_parallelism; // the warps that can be resident at once

  // LLVM 19's symbol ends here.

  // For malloc, omp_alloc and variables that outgrow shared memory: device memory, aligned to 128,
  // the same block for all the images on a device. It starts with device_heap_control_size zeros.
  void *heap;
  uint64_t heap_size;
  struct device_fault *fault;
  struct device_output *output; // NULL on NVIDIA

  // The initial ICVs of the device. Zero is the default for each.
  int32_t default_device;
  int32_t max_teams;          // nteams-var
  int32_t teams_thread_limit; // teams-thread-limit-var
  int32_t max_task_priority;
  uint32_t schedule_kind; // an omp_sched_t
  int32_t schedule_chunk;

  // The symbol of release 0.1 ends here.

  struct device_warnings *warnings;
};
_Static_assert(offsetof(struct device_environment, heap) == 48, "LLVM 19's layout");

// Only images with LLVM 19's runtime have this symbol. Its malloc on AMD takes from the pool and
// never gives back, so the pool cannot be the heap above.
#define LLVM_MEMORY_POOL_SYMBOL "__omp_rtl_device_memory_pool"

struct llvm_memory_pool {
  void *memory;
  uint64_t size;
};

#endif
