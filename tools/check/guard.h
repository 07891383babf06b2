// The host device's plugin, with its memory in the arena and its kernels rehearsed.
#pragma once

#include <stdbool.h>

struct plugin;

// The runtime's calls.
void guard_on_adopt(const struct plugin **plugin, bool shares_host_memory);
void guard_on_asked_for_access(void);
