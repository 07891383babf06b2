// The construct or routine that the calling thread is carrying out for a device.
#pragma once

#include "check/blocks.h"

// The runtime's calls.
void work_on_begin(int device, const char *location, bool blocks);
void work_on_end(void);
void work_on_passing(const char *name, const void *value, bool is_pointer, const void *mapped);
void work_on_mapped(int device, const void *address, const void *host, size_t size,
                    const char *name);
void work_on_unmapped(const void *address);
void work_on_failed(int device, const char *location, const char *cause);

bool work_is_under_way(void);
// Whether the program waits for the work.
bool work_blocks(void);
struct place work_place(void);
// Of the kernel that is being launched, counted as in the launch. NULL if it is not known.
const char *work_argument_name(size_t index);
