// The launch limits that tomte_offload.h lets a program ask for.
#pragma once

#include "program/library.h"

// True if this thread has asked to probe its next region, which is then not to be run.
bool limits_answer_probe(const char *location, struct device *device, const struct region *region);
