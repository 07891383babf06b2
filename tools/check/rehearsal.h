// Finds out whether a kernel on the host device follows a host address, which there would work.
//
// The kernel is first run in a forked copy of the process, in which each suspect word points into
// inaccessible memory of its own. A fault there proves the use, and tells which word it was. The
// real run is not disturbed, so a pointer that is only stored or compared does no harm.
#pragma once

#include "check/suspects.h"
#include "plugin.h"

struct verdict {
  bool timed_out;
  const struct suspect *culprit; // or NULL
  const void *code;              // of the access, for source_of_call
};

struct verdict rehearsal_run(const struct plugin *plugin, const struct plugin_launch *launch,
                             const struct suspects *suspects);

// For the fault handler. Returns only outside a rehearsal.
void rehearsal_on_fault(const void *address);
