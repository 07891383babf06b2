// Nestable locks, which belong to tasks. The smallest user's type has 8 bytes, so it holds a
// pointer to the lock. Simple locks are a `struct mutex` in place.
#pragma once

#include "state/thread.h"

typedef struct nest_lock *_Atomic nest_lock_handle;

void nest_lock_init(nest_lock_handle *handle);
void nest_lock_destroy(nest_lock_handle *handle);
// These three return the nesting count after the call; nest_lock_test gives 0 on failure.
int nest_lock_set(struct thread *thread, nest_lock_handle *handle);
int nest_lock_test(struct thread *thread, nest_lock_handle *handle);
int nest_lock_unset(nest_lock_handle *handle);
