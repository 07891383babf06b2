// The way to the tool for libomptarget, and to its records for a debugger. tomte_link_tool.h and
// tomte_inspector.h have the contracts.
#include "abi/entry.h"
#include "tool/inquiry.h"
#include "tool/stall.h"

struct tool_target **tomte_link_tool_target(void) {
  static FAST_THREAD_LOCAL struct tool_target *target;
  return &target;
}

const tool_callback_slot *tomte_link_tool_connect(const struct device_tool_hooks *hooks) {
  thread_current();
  return OBSERVED ? inquiry_connect_devices(hooks) : NULL;
}

const char *tomte_link_tool_start(__typeof__(ompt_start_tool) *start) {
  return lifecycle_start_tool_late(start);
}

void tomte_link_tool_stop(void) { lifecycle_stop_tool(); }

struct tool_task *tomte_link_tool_enter(const struct tool_call *call) { return entry_begin(call); }

void tomte_link_tool_leave(struct tool_task *task) { tool_leave(task); }

struct tool_context tomte_link_tool_context(void) {
  thread_current();
  return tool_current_context();
}

void tomte_link_inspect_threads(const struct inspector *inspector) {
  stall_print_threads(inspector);
  stall_print_events(inspector);
}

void tomte_link_print_site(const struct inspector *inspector, const char *location,
                           const void *return_address) {
  stall_print_site(inspector, location, return_address);
}
