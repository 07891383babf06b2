// The thread that writes a stall report when TOMTE_STALL_SIGNAL arrives or TOMTE_STALL_TIMEOUT
// runs out. Without those settings there is neither a thread nor a signal handler.
#pragma once

#include <stdbool.h>

bool watcher_is_wanted(void);
// Once: sets the signal handler.
void watcher_install(void);
// Neither does anything if the thread is not wanted, or is already as they would leave it.
void watcher_start(void);
void watcher_stop(void);
void watcher_after_fork(void);
