// The thread that writes a stall report when TOMTE_STALL_SIGNAL arrives or TOMTE_STALL_TIMEOUT
// runs out. Without those settings there is neither a thread nor a signal handler.
#pragma once

#include <stdbool.h>

bool watcher_is_wanted(void);
// Also in the child of a fork.
void watcher_start(void);
void watcher_stop(void);
