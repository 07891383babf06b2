// How this library learns whether the process is observed; see libomp's tool/hook.h.
#pragma once

#include "tomte_link_tool.h"

#define HOOK __attribute__((cold, noinline))

// True until libomp has said otherwise.
extern __attribute__((visibility("hidden"))) atomic_bool tool_may_observe;
HOOK bool tool_connect(void);

#define OBSERVED                                                                                   \
  (__builtin_expect(atomic_load_explicit(&tool_may_observe, memory_order_relaxed), 0) &&           \
   tool_connect())
#define OBSERVE(hook) (OBSERVED ? (void)(hook) : (void)0)

// Whether a tool may count on each construct's end being that of its work. One that only samples
// the devices' times does not.
extern __attribute__((visibility("hidden"))) atomic_bool tool_only_samples;
#define OBSERVED_EXACTLY                                                                           \
  (OBSERVED && !atomic_load_explicit(&tool_only_samples, memory_order_relaxed))

static inline void tool_entry_end(struct tool_task *const *entered) {
  if (__builtin_expect(*entered != NULL, 0))
    tomte_link_tool_leave(*entered);
}

// Marks the program's call of an entry point, until the end of the block. The arguments are further
// fields of the tool_call.
#define ENTRY_SCOPE(...)                                                                           \
  __attribute__((cleanup(tool_entry_end), unused)) struct tool_task *const entered =               \
      OBSERVED ? tomte_link_tool_enter(&(struct tool_call){TOOL_CALLER, __VA_ARGS__}) : NULL
