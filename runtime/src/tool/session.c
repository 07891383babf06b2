#include "tool/session.h"

#include "base/race.h"
#include "os/loaded_objects.h"
#include "state/devices.h"
#include "tool/inquiry.h"
#include "tool/order.h"
#include "tool/records.h"
#include "tool/regions.h"
#include "tool/search.h"
#include "tool/tasks.h"
#include "tool/threads.h"
#include "tool/watcher.h"

#include <assert.h>
#include <omp.h>
#include <string.h>

static ompt_start_tool_result_t *_Atomic active_tool;
static ompt_finalize_tool_t finalize_tool;

static ompt_interface_fn_t lookup(const char *name) {
  return strcmp(name, "ompt_finalize_tool") == 0 ? finalize_tool : inquiry_lookup(name);
}

static void clear_callbacks(void) {
  for (int event = 0; event < CALLBACK_COUNT; event++)
    SHOW(tool_callbacks[event], NULL);
}

static bool is_archer(const ompt_start_tool_result_t *tool) {
  loaded_object library;
  return tool && loaded_objects_find((const void *)tool->initialize, &library) &&
         strstr(library.dlpi_name, "libarcher");
}

// Returns NULL if there is no tool, or it declines.
static ompt_start_tool_result_t *activate(ompt_start_tool_result_t *tool) {
  if (tool && !(tool->initialize && tool->initialize(lookup, devices_count(), &tool->tool_data))) {
    clear_callbacks();
    tool = NULL;
  }
  SHOW(active_tool, tool);
  return tool;
}

bool tool_is_active(void) { return PEEK(active_tool); }

bool tool_initialize(void (*finalize)(void)) {
  finalize_tool = finalize;
  ompt_start_tool_result_t *tool = activate(search_for_tool());
  order_is_annotated = race_detector_is_present() && !is_archer(tool);
  return tool || order_is_annotated || watcher_is_wanted();
}

void tool_observe(void) {
  assert(!tool_switch.is_on);
  tool_switch.is_on = true;
  watcher_install();
}

bool tool_initialize_late(__typeof__(ompt_start_tool) *start) {
  assert(!tool_is_active());
  OBSERVE(tool_thread_end());
  bool has_accepted = activate(search_offer("a late start", (void *)start));
  if (has_accepted && !OBSERVED)
    tool_observe();
  OBSERVE(tool_thread_begin(ompt_thread_initial));
  return has_accepted;
}

// The records stay, since the thread may go on to use the runtime.
static void report_thread_end(void) {
  struct tool_task *task = tool_self ? current_task() : NULL;
  if (!task || PEEK(task->below) || PEEK(tool_self->type) != ompt_thread_initial)
    return;
  tool_report_implicit_task_end();
  NOTIFY(thread_end, &tool_self->data);
}

void tool_finalize(void) {
  ompt_start_tool_result_t *tool =
      atomic_exchange_explicit(&active_tool, NULL, memory_order_acq_rel);
  if (!tool)
    return;
  const struct device_tool_hooks *devices = PEEK(tool_device_hooks);
  if (devices)
    devices->finalize();
  report_thread_end();
  clear_callbacks();
  if (tool->finalize)
    tool->finalize(&tool->tool_data);
}

void tool_process_exit(void) {
  tool_finalize();
  watcher_stop();
}

void tool_after_fork(void) {
  tool_forget_other_threads();
  tool_forget_events();
  watcher_after_fork();
}

int tool_control(int command, int modifier, void *argument) {
  if (!PEEK(active_tool))
    return omp_control_tool_notool;
  ompt_callback_control_tool_t callback = TOOL_CALLBACK(tool_callbacks, control_tool, control_tool);
  return callback ? callback(command, modifier, argument, return_address_of(current_task()))
                  : omp_control_tool_nocallback;
}
