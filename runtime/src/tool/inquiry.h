// The entry points that a tool's initializer looks up.
#pragma once

#include "tool/hook.h"

// All but ompt_finalize_tool. NULL for any other name.
ompt_interface_fn_t inquiry_lookup(const char *name);

// NULL until libomptarget has connected.
extern const struct device_tool_hooks *_Atomic tool_device_hooks;

// Returns the tool's callbacks.
const tool_callback_slot *inquiry_connect_devices(const struct device_tool_hooks *hooks);
struct tool_context tool_current_context(void);
