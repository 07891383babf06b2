// What hidden helpers and free agents share: each is an initial thread that no place binds.
#pragma once

#include "os/clock.h"
#include "state/thread.h"

// How long a pause or the exit waits for busy ones before it leaves them running.
enum { HIDDEN_THREAD_END_PATIENCE = 100 * MILLISECOND };

// The first and the last call on the new system thread.
void hidden_thread_begin(struct thread *thread, const char *name);
void hidden_thread_end(struct thread *thread);
