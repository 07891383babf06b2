// Finds threads that wait for each other: for locks that they hold, or to arrive at barriers.
#pragma once

#include "check/threads.h"

// The threads must be frozen. In the result each waits for the next, and the last for the first.
// It is empty if there is no cycle, and the caller frees its items.
struct threads cycle_find(const struct threads *threads);
