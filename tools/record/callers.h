// Finds the calls that led to a region, for libraries in which one routine opens every region.
#pragma once

#include "record/log.h"

// `known` belongs to the calling thread. Returns the name of a RECORD_CALLERS, or 0.
uint64_t callers_identify(struct table *known, struct log *log, const void *code);
// Before another thread uses the table.
void callers_forget(struct table *known);
