// Writes processes as a timeline in the Trace Event Format, which Perfetto reads.
#pragma once

#include "report/recording.h"

#include <stdio.h>

// trace_none.c stands in for trace_yajl.c in a build without that library.
extern const bool trace_is_built;

void trace_write(FILE *out, struct process *processes, size_t count);
