#include "abi/entry.h"

struct tool_task *entry_begin(const struct tool_call *call) {
  thread_current();
  return tool_enter(call);
}
