// A target region that runs on the host's processor.
#pragma once

#include "plugin.h"

// On the calling thread, as a new initial thread.
void host_region_run(const struct plugin_launch *launch);
// That of the launch whose region the calling thread is in, or NULL.
const void *host_region_context(void);
