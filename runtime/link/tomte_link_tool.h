// What libomptarget and Tomte's own tools need of libomp's side of OMPT. Private, like
// tomte_link.h.
#pragma once

#include "tomte_inspector.h"

#include <omp-tools.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

// What the tool has registered, by ompt_callbacks_t.
typedef _Atomic(ompt_callback_t) tool_callback_slot;

#define TOOL_CALLBACK(table, type, event)                                                          \
  ((ompt_callback_##type##_t)atomic_load_explicit(&(table)[ompt_callback_##event],                 \
                                                  memory_order_acquire))

// Calls the callback of `event` if there is one. `type` names its signature.
#define TOOL_NOTIFY(table, type, event, ...)                                                       \
  do {                                                                                             \
    ompt_callback_##type##_t callback_ = TOOL_CALLBACK(table, type, event);                        \
    if (callback_)                                                                                 \
      callback_(__VA_ARGS__);                                                                      \
  } while (0)

// A row of the table behind a lookup function. The last has no name.
struct tool_entry {
  const char *name;
  ompt_interface_fn_t function;
};
#define TOOL_ENTRY(function) {#function, (ompt_interface_fn_t)(function)}

static inline ompt_interface_fn_t tool_entry_find(const struct tool_entry *table,
                                                  const char *name) {
  while (table->name && strcmp(table->name, name) != 0)
    table++;
  return table->function;
}

// The program's call of an entry point.
struct tool_call {
  const void *return_address;
  void *frame;          // the entry point's canonical frame address
  const char *location; // the compiler's ";file;function;line;column;;", or NULL
  const void *body; // gcc's function for the construct, whose line is exact where the call's is not
  ompt_state_t state;         // if the whole call is a wait
  ompt_sync_region_t barrier; // the kind of its barriers, unless they are the implementation's
  bool program_runs_region;   // compiled code calls the body of the parallel region itself
};

// For the initializer of a tool_call. Unlike a frame pointer, neither needs code in the prologue.
#define TOOL_CALLER .return_address = __builtin_return_address(0), .frame = __builtin_dwarf_cfa()

// The context of a target construct or a device memory routine.
struct tool_context {
  const void *return_address;
  ompt_data_t *task;        // that encountered it
  ompt_data_t *target_task; // NULL if there is none
};

// A launch. On the host device all but the name is zero.
struct tool_kernel {
  const char *name; // its symbol
  const char *mode;
  uint32_t teams, threads;
  uint32_t requested_teams; // by a num_teams clause, or 0
  uint32_t registers;       // of each thread
  uint32_t local_bytes;     // of each thread: spilled registers, and arrays on its stack
  uint32_t resident_teams;  // that fit the device at once
  uint32_t device_threads;  // that would fit if they needed no registers or shared memory
};

struct device_tool_hooks {
  ompt_get_target_info_t get_target_info;
  // The compiler's name for the item whose operation this thread is reporting, or NULL.
  const char *(*get_variable)(void);
  // False unless that operation is a launch.
  bool (*get_kernel)(struct tool_kernel *kernel);
  // Before the tool is finalized.
  void (*finalize)(void);
  // Adds the streams to a stall report. Takes no lock.
  void (*report_streams)(const struct inspector *inspector);
};

struct tool_task;
struct tool_target;

#pragma GCC visibility push(default)

// Starts the runtime and its tool. NULL if nothing observes this process.
const tool_callback_slot *tomte_link_tool_connect(const struct device_tool_hooks *hooks);

// Starts a tool in a process that is already running, as for a block of Python code. This ends the
// caller's workers. Returns NULL, or why it cannot be done.
const char *tomte_link_tool_start(__typeof__(ompt_start_tool) *start);
// As ompt_finalize_tool. Another tool may be started afterwards.
void tomte_link_tool_stop(void);

// These three are for observed processes alone. The result of the first goes to the second, unless
// it is NULL.
struct tool_task *tomte_link_tool_enter(const struct tool_call *call);
void tomte_link_tool_leave(struct tool_task *task);
struct tool_context tomte_link_tool_context(void);

// Where this thread keeps the construct or routine that it is reporting, or NULL. A signal handler
// may read it, which libomp's thread-local variables allow and libomptarget's do not.
__attribute__((const)) struct tool_target **tomte_link_tool_target(void);

#pragma GCC visibility pop
