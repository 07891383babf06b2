// Failures travel up as text and are reported at the top, where no lock is held: reporting may run
// the program's error handler.
#pragma once

#include "plugin.h"

// NULL for success. The text is valid until the thread's next failure.
typedef plugin_error failure;
#define fail(...) plugin_fail(__VA_ARGS__)
