#include "link/kernels.h"

#include "device_abi.h"
#include "link/calls.h"
#include "link/loops.h"
#include "link/order.h"
#include "link/team_state.h"
#include "link/wide.h"

#include <stddef.h>

enum {
  WARP = 32,
  LARGEST_BLOCK = 1024,
  // Its threads can have all 255 registers, so nvlink accepts any callee.
  LARGEST_BLOCK_FOR_NVLINK = 256,
  MOST_STATIC_SHARED_BYTES = 48 << 10,
};

// The number in the environment's initial value that holds the byte at `offset`, and where in it.
struct field {
  struct ptx_token number;
  uint64_t value;
  unsigned shift;
};

static struct field environment_field(const struct function *kernel, size_t offset) {
  const char *start = kernel->environment.text;
  for (size_t index = offset / kernel->environment_unit; index > 0; index--)
    start += strcspn(start, ",") + 1;
  char *end;
  uint64_t value = strtoull(start, &end, 10);
  return (struct field){{start, end - start}, value, offset % kernel->environment_unit * 8};
}

static enum kernel_mode mode_of(const struct function *kernel) {
  struct field mode = environment_field(kernel, offsetof(struct kernel_environment, mode));
  return (uint8_t)(mode.value >> mode.shift);
}

static void flag_if_any_share_will_do(struct module *module, struct function *kernel) {
  if (!ptx_find(kernel->body, NOTE_TAKES_ANY_SHARE).length ||
      calls_may_reach(kernel, NOTE_NEEDS_ITS_SHARE))
    return;
  struct field flag =
      environment_field(kernel, offsetof(struct kernel_environment, takes_any_share));
  uint64_t freedom = calls_may_reach(kernel, NOTE_TELLS_TEAM_SIZE) ? ANY_SHARE_BUT_TELLS_TEAM_SIZE
                                                                   : ANY_SHARE_AND_TEAM_SIZE;
  ptx_replace(module, flag.number, new_text("%lu", flag.value | freedom << flag.shift));
}

// The compiler bounds the block by the team's threads alone, and forgets the main thread's warp.
static unsigned make_room_for_main_warp(struct module *module, const struct function *kernel,
                                        unsigned threads, bool is_whole) {
  if (threads + WARP > (is_whole ? LARGEST_BLOCK : LARGEST_BLOCK_FOR_NVLINK))
    return threads;
  ptx_replace(module, kernel->max_threads, new_text("%u", threads + WARP));
  return threads + WARP;
}

// LLVM declares a function's whole frame as ".local .align ALIGNMENT .b8 NAME[SIZE]".
static const struct statement *only_frame(const struct function *function) {
  const struct statement *frame = NULL;
  FOR_EACH(statement, &function->statements) {
    if (!ptx_is(statement->operation, ".local"))
      continue;
    if (frame || !ptx_find(statement->whole, "__local_depot").length)
      return NULL;
    frame = statement;
  }
  return frame;
}

// A private array lives in local memory, where every store goes through to the L2 cache, and lanes
// with different indices each use a line of their own. Shared memory has neither cost.
static void move_frame_to_shared(struct module *module, const struct function *kernel,
                                 unsigned threads) {
  const struct statement *frame = only_frame(kernel);
  if (!frame || kernel->callees.count || kernel->has_alloca || module->has_dynamic_shared)
    return;
  size_t alignment = strtoul(frame->operands[0].text + strlen(".align"), NULL, 10);
  size_t size = strtoul(ptx_find(frame->whole, "[").text + 1, NULL, 10);
  // An odd number of units spreads the lanes over the banks.
  size_t stride = ((size + alignment - 1) / alignment | 1) * alignment;
  if (stride * threads + kernel->shared_bytes + module->shared_bytes > MOST_STATIC_SHARED_BYTES)
    return;
  ptx_replace(
      module, frame->whole,
      new_text(".shared .align %zu .b8 " SHARED_FRAMES "[%zu];", alignment, stride * threads));
  FOR_EACH(statement, &kernel->statements) {
    struct ptx_token space = ptx_find(statement->operation, ".local");
    if (statement != frame && space.length)
      ptx_replace(module, space, ".shared");
    if (ptx_begins(statement->operands[1], "__local_depot"))
      ptx_replace(module, statement->whole,
                  new_text("{ .reg .b32 thread; .reg .b64 first;\n"
                           "\tmov.u32 thread, %%tid.x; mov.u64 first, " SHARED_FRAMES ";\n"
                           "\tmad.wide.u32 %.*s, thread, %zu, first; }",
                           SHOW(statement->operands[0]), stride));
  }
}

// Clang 18 asks for room for all of a constant num_teams on each multiprocessor, which starves the
// kernel of registers.
static void drop_bound_from_num_teams(struct module *module, const struct function *kernel) {
  if (!kernel->least_teams.length)
    return;
  struct field teams = environment_field(kernel, offsetof(struct kernel_environment, max_teams));
  const char *number = kernel->least_teams.text + strlen(".minnctapersm");
  if (strtoul(number, NULL, 10) == (uint32_t)(teams.value >> teams.shift))
    ptx_replace(module, kernel->least_teams, "");
}

static void improve_kernel(struct module *module, struct function *kernel, bool is_whole) {
  drop_bound_from_num_teams(module, kernel);
  if (mode_of(kernel) == KERNEL_MODE_SPMD)
    flag_if_any_share_will_do(module, kernel);
  else
    loops_keep_chunks_rolled(module, kernel);
  if (!kernel->max_threads.length)
    return;
  unsigned threads = strtoul(kernel->max_threads.text, NULL, 10);
  if (mode_of(kernel) == KERNEL_MODE_GENERIC)
    threads = make_room_for_main_warp(module, kernel, threads, is_whole);
  if (ptx_find(kernel->body, NOTE_REDUCES_ARRAY).length)
    move_frame_to_shared(module, kernel, threads);
}

// LLVM 18 and 23 keep some of these even if nothing calls them.
static bool belongs_to_heap(const struct function *function) {
  return ptx_is(function->name, "malloc") || ptx_is(function->name, "calloc") ||
         ptx_is(function->name, "free") || ptx_begins(function->name, "tomte_heap_");
}

static bool may_read_environment(const struct module *module) {
  bool heap_reads_it = false;
  bool may_use_heap = false;
  FOR_EACH(function, &module->functions) {
    bool reads_it = ptx_find((*function)->body, DEVICE_ENVIRONMENT_SYMBOL).length;
    if (belongs_to_heap(*function)) {
      heap_reads_it |= reads_it;
      continue;
    }
    if (reads_it)
      return true;
    FOR_EACH(callee, &(*function)->callees) {
      may_use_heap |= !*callee || belongs_to_heap(*callee);
    }
  }
  return heap_reads_it && may_use_heap;
}

static void say_if_environment_is_unread(struct module *module) {
  const char *definition = strstr(module->text, DEVICE_ENVIRONMENT_SYMBOL);
  if (definition && !may_read_environment(module))
    ptx_insert_after(module, (struct ptx_token){strchrnul(definition, '\n'), 0},
                     "\n.visible .global .u8 " UNREAD_ENVIRONMENT_SYMBOL ";");
}

static bool is_openmp_kernel(const struct function *function) {
  return function->is_kernel && function->environment.length;
}

// Each round works on the results of the one before.
char *kernels_improve(const char *text, bool is_whole) {
  struct module *module = ptx_read(text);
  FOR_EACH(function, &module->functions) {
    if (is_openmp_kernel(*function) && !module->is_for_debugger)
      team_state_drop_if_unread(module, *function);
  }
  module = ptx_read(ptx_edited_text(module));
  FOR_EACH(function, &module->functions) {
    if (is_openmp_kernel(*function) && mode_of(*function) != KERNEL_MODE_GENERIC)
      team_state_drop_barriers(module, *function);
  }
  module = ptx_read(ptx_edited_text(module));
  FOR_EACH(function, &module->functions) {
    loops_hoist_divisions(module, *function);
    loops_widen_copies(module, *function);
    if (is_openmp_kernel(*function) && mode_of(*function) == KERNEL_MODE_SPMD)
      order_follow_memory(module, *function);
  }
  module = ptx_read(ptx_edited_text(module));
  FOR_EACH(function, &module->functions) {
    if (is_openmp_kernel(*function))
      improve_kernel(module, *function, is_whole);
  }
  module = ptx_read(ptx_edited_text(module));
  FOR_EACH(function, &module->functions) {
    if (is_openmp_kernel(*function) && !module->is_for_debugger)
      wide_merge_accesses(module, *function);
  }
  if (is_whole)
    say_if_environment_is_unread(module);
  return ptx_edited_text(module);
}
