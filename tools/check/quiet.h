// Asks the kernel whether any thread of the process, OpenMP's or not, could still do something.
#pragma once

#include "support/table.h"

#include <stdbool.h>

// The tables hold the system's numbers of threads, as the first word of a key: those that wait in
// the runtime, and those of them that run only to wait. The caller is left out too. If all others
// sleep until another thread wakes them, and no signal handler might, returns true and a sum that
// changes whenever one of them has run.
bool quiet_process(const struct table *waiters, const struct table *spinners, uint64_t *switches);
