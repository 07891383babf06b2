// Notices two kinds of stale data, and lists them at exit. A correct program may have either, so
// they do not change the status, and the rules are narrow.
//
// Old input: the host has changed mapped bytes since they were last copied, and a blocking
// construct then passes the mapping to a kernel.
//
// Dropped results, on the host device alone: a kernel has changed a mapping, no part of which ever
// comes back. Scratch arrays look the same. So it counts only if nothing at all has come back since
// its last kernel, or if it was uploaded for one kernel and no other has run since.
#pragma once

#include "activity/activity.h"

void stale_on_mapped(int device, const void *address, const void *host, size_t size,
                     const char *name);
void stale_on_unmapped(int device, uintptr_t host);
void stale_on_copy(const struct activity *copy);
void stale_on_attached(int device, const void *host, size_t size);
// The mapping that holds this host address goes to the kernel that the thread is about to launch.
void stale_on_passing(int device, const void *host);
// A kernel has run on this thread, on the host device.
void stale_on_kernel_end(void);
void stale_on_end_of_work(void);
void stale_on_giving_address(void);

void stale_print(void);
