// Runs a construct on a device, and reports its failure.
#pragma once

#include "construct/request.h"

// With a task, it returns once the work is submitted or left to a helper. Otherwise it waits.
// False if it was left to a helper, and so has yet to read the host's memory.
bool construct_run(struct device *device, const struct construct_request *request);
