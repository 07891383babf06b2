// The hottest entry points of both ABIs, as they are in an observed process. abi/entry.h says why
// they are apart.
#pragma once

#include "abi/entry.h"
#include "wait/mutex.h"

// This one also serves a thread's first call, with or without a tool.
HOOK void observed_lock(struct mutex *mutex, ompt_mutex_t kind, unsigned hint, const char *location,
                        ENTRY_PARAMETERS);
HOOK int observed_test_lock(struct mutex *mutex, ENTRY_PARAMETERS);
HOOK void observed_unlock(struct mutex *mutex, ompt_mutex_t kind, const char *location,
                          ENTRY_PARAMETERS);

HOOK void observed_barrier(ompt_sync_region_t kind, const char *location, ENTRY_PARAMETERS);
HOOK bool observed_single(const char *location, ENTRY_PARAMETERS);
HOOK void observed_taskwait(const char *location, ENTRY_PARAMETERS);
