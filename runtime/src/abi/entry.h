// Marks the program's call of an entry point, so that a tool gets its frame and return address.
//
// The last arguments of each macro are further fields of the tool_call. Where entry points call one
// another, the outermost counts. One that may be the process's first call into the runtime must
// call thread_current beforehand.
#pragma once

#include "team/lifecycle.h"
#include "tool/hook.h"

// Also makes a record for the thread if it has none: any thread may set a lock or fulfil an event.
HOOK struct tool_task *entry_begin(const struct tool_call *call);

static inline void entry_end(struct tool_task *const *entered) {
  if (UNLIKELY(*entered))
    tool_leave(*entered);
}

#define ENTRY_IF(condition, ...)                                                                   \
  UNUSED __attribute__((cleanup(entry_end))) struct tool_task *const entered =                     \
      (condition) ? entry_begin(&(struct tool_call){__VA_ARGS__}) : NULL

// A declaration: the call lasts until the end of the block.
#define ENTRY_SCOPE(...) ENTRY_IF(OBSERVED, TOOL_CALLER, __VA_ARGS__)

// For an entry point that has nothing to do but tell the tool.
#define ENTRY_HOOK(hook, ...)                                                                      \
  do {                                                                                             \
    if (OBSERVED) {                                                                                \
      ENTRY_IF(true, TOOL_CALLER, __VA_ARGS__);                                                    \
      hook;                                                                                        \
    }                                                                                              \
  } while (0)

// For an entry point that is one statement. It tests once, and keeps a tail call.
#define ENTRY(statement, ...)                                                                      \
  do {                                                                                             \
    if (OBSERVED) {                                                                                \
      ENTRY_IF(true, TOOL_CALLER, __VA_ARGS__);                                                    \
      statement;                                                                                   \
    } else {                                                                                       \
      statement;                                                                                   \
    }                                                                                              \
  } while (0)

// The macros above may cost an entry point a saved register or two even without a tool. The hottest
// ones avoid that: if OBSERVED, they pass ENTRY_ARGUMENTS to a separate function (abi/observed.h),
// which takes them as ENTRY_PARAMETERS and opens with ENTRY_PASSED.
#define ENTRY_PASSED(...)                                                                          \
  ENTRY_IF(OBSERVED, .return_address = return_address, .frame = frame, __VA_ARGS__)
