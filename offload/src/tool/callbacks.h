// The callbacks that the tool has registered with libomp.
#pragma once

#include "tool/hook.h"

// Set by tool_connect, before any hook runs.
extern const tool_callback_slot *_Atomic tool_callbacks;

#define CALLBACKS atomic_load_explicit(&tool_callbacks, memory_order_relaxed)
#define IS_REGISTERED(event) (TOOL_CALLBACK(CALLBACKS, event, event) != NULL)
#define NOTIFY(event, ...) TOOL_NOTIFY(CALLBACKS, event, event, __VA_ARGS__)
