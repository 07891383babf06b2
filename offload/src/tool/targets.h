// Hooks for target constructs and their operations. Each event goes to the EMI callback if the tool
// has one and to the plain callback otherwise, and into the device's trace.
#pragma once

#include "tool/hook.h"
#include "tool/trace.h"

// A construct, or a call of a device memory routine.
struct tool_target {
  struct device *device; // whose trace gets the records; NULL if only the host takes part
  ompt_target_t kind;
  ompt_id_t id; // 0 for a routine, and until the construct begins
  ompt_data_t data;
  struct tool_context context;
  bool deferred;
  const struct tool_operation *operation; // that is being reported
};

struct tool_operation {
  ompt_target_data_op_t type; // 0 for a kernel
  const void *from;
  int from_device;
  const void *to;
  int to_device;
  size_t bytes;
  unsigned requested_teams, granted_teams;
  const char *name; // the compiler's, or NULL
  ompt_id_t id;
  const struct tool_kernel *kernel; // NULL for any other operation
};

// On the thread that meets the construct or calls the routine.
HOOK void tool_target_init(struct tool_target *target, struct device *device, bool deferred);
// The target that this thread works on, or NULL. Returns the one before.
HOOK struct tool_target *tool_target_select(struct tool_target *target);
HOOK void tool_target_begin(struct tool_target *target, ompt_target_t kind);
HOOK void tool_target_end(struct tool_target *target);

// These are about the selected target.

HOOK const void *tool_return_address(void);
HOOK void tool_operation_begin(struct tool_operation *operation);
// `span` gets the record.
HOOK void tool_operation_end(struct tool_operation *operation, struct span *span);
// Both of them, for an operation that takes the device no time.
HOOK void tool_operation_instant(struct tool_operation operation);

HOOK bool tool_wants_maps(void);
HOOK void tool_maps(unsigned count, void **hosts, void **devices, size_t *sizes, unsigned *flags);

// For a routine's whole operation, which the host times.
struct tool_routine {
  struct tool_target target, *outer;
  struct tool_operation operation;
  struct span *span;
};
// Without a `context` the routine is this thread's own call.
HOOK void tool_routine_begin(struct tool_routine *routine, struct device *device,
                             const struct tool_context *context, struct tool_operation operation);
HOOK void tool_routine_end(struct tool_routine *routine);
HOOK void tool_routine_instant(struct device *device, struct tool_operation operation);

int tool_get_target_info(uint64_t *device_number, ompt_id_t *target_id, ompt_id_t *operation_id);
const char *tool_get_variable(void);
bool tool_get_kernel(struct tool_kernel *kernel);
