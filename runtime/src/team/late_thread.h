// A late thread is one that calls the runtime again after its record was released at its end.
//
// libc calls free after a thread's last destructor, and the program's free may use OpenMP. Nothing
// tells us when such a thread ends, so its record notes the system's id for it.
#pragma once

#include "state/thread.h"

// Both for the calling thread's record. The second returns whether it was marked.
void late_thread_mark(struct thread *thread);
bool late_thread_unmark(struct thread *thread);

// Calls `release` once for the record of each late thread that has ended.
void late_threads_release_ended(void (*release)(struct thread *thread));

// In the child of a fork.
void late_threads_forget(void);
