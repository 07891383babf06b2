// Hooks for locks, and for the critical, atomic and ordered constructs. A mutex is known by an
// address, which is its wait id.
#pragma once

#include "tool/hook.h"

// All mutexes are one futex word.
enum { MUTEX_IMPLEMENTATION = 1 };

HOOK void tool_lock_init(ompt_mutex_t kind, unsigned hint, const void *lock);
HOOK void tool_lock_destroy(ompt_mutex_t kind, const void *lock);

HOOK void tool_mutex_acquire(ompt_mutex_t kind, unsigned hint, const void *mutex);
// `depth` is how many times the task now holds it: 0 after a test that failed.
HOOK void tool_mutex_acquired(ompt_mutex_t kind, const void *mutex, int depth);
// Call order_release(mutex) before it is let go.
HOOK void tool_mutex_released(ompt_mutex_t kind, const void *mutex, int depth);
