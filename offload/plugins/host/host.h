// The host's own processor as a device. It has its own memory and its own copy of every variable,
// so that mistakes in mapping show without a GPU.
#pragma once

#include "plugin.h"

extern const struct plugin host_plugin;
