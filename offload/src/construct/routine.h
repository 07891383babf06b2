// The work of the device memory routines that copy and fill.
#pragma once

#include "device/copy.h"
#include "tomte_link_tool.h"

struct routine_copy {
  const char *routine;
  uint8_t value;
  struct copy copy; // with no source, a fill with `value`
};

// Complete on return. `context` is that of a deferred routine for the tool, or NULL.
failure routine_perform(const struct routine_copy *request, const struct tool_context *context);
