// Runs a construct on a device, and reports its failure.
#pragma once

#include "construct/stages.h"

// The body of a deferred target task returns once the work is submitted. Any other caller waits.
void construct_run(struct device *device, const struct construct_request *request);
