#include "tool/callbacks.h"
#include "tool/devices.h"
#include "tool/targets.h"

atomic_bool tool_may_observe = true, tool_only_samples;
const tool_callback_slot *_Atomic tool_callbacks;

// Threads that race here all get the same answer.
bool tool_connect(void) {
  static const struct device_tool_hooks hooks = {tool_get_target_info, tool_get_variable,
                                                 tool_get_kernel, tool_finalize_devices,
                                                 tomte_link_inspect_streams};
  if (CALLBACKS)
    return true;
  const tool_callback_slot *callbacks = tomte_link_tool_connect(&hooks);
  atomic_store_explicit(&tool_callbacks, callbacks, memory_order_relaxed);
  atomic_store_explicit(&tool_may_observe, callbacks != NULL, memory_order_relaxed);
  return callbacks != NULL;
}
