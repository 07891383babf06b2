// How constructs and entry points tell tool/ what they do.
//
// A process is observed if it has an OMPT tool, runs under ThreadSanitizer, or may be asked for a
// stall report. That is settled before its first construct, or later while it has one thread, which
// is in no construct. If it is not observed, a hook is one predicted branch and nothing else in
// this folder ever runs.
#pragma once

#include "base/compiler.h"
#include "os/call.h"
#include "tomte_link_tool.h"

#pragma GCC visibility push(hidden)

// On a line that nobody writes.
extern struct tool_switch {
  OWN_LINE bool is_on;
} tool_switch;

#pragma GCC visibility pop

#define OBSERVED UNLIKELY(tool_switch.is_on)
#define OBSERVE(hook) (OBSERVED ? (void)(hook) : (void)0)

// Keeps the calls of a hook away from the code that runs.
#define HOOK __attribute__((cold, noinline))

// Passes the TOOL_CALLER of an entry point on in registers.
#define ENTRY_ARGUMENTS __builtin_return_address(0), __builtin_dwarf_cfa()
#define ENTRY_PARAMETERS const void *return_address, void *frame

// The current task is in the runtime from here until tool_leave. Returns NULL, and needs no
// tool_leave, if it is already: one entry point has called another.
HOOK struct tool_task *tool_enter(const struct tool_call *call);
HOOK void tool_leave(struct tool_task *entered);

// Calls the body of the current task, as call_with_words does, and records its exit frame.
HOOK void tool_call_body(void (*body)(void), void *first, void *second, size_t count,
                         void *const *rest);

ALWAYS_INLINE void call_body(void (*body)(void *), void *data) {
  if (OBSERVED)
    tool_call_body((void (*)(void))body, data, NULL, 0, NULL);
  else
    body(data);
}

ALWAYS_INLINE void call_body_with_words(void (*body)(void), void *first, void *second, size_t count,
                                        void *const *rest) {
  if (OBSERVED)
    tool_call_body(body, first, second, count, rest);
  else
    call_with_words(body, first, second, count, rest, NULL);
}
