// Writes processes as a timeline in the Trace Event Format, which Perfetto reads.
#pragma once

#include "report/recording.h"

#include <stdio.h>

// False in a build without YAJL, which has neither this nor profile_write_json.
extern const bool json_is_built;

void trace_write(FILE *out, struct process *processes, size_t count);
