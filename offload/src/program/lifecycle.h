// Libraries that come and go, pausing, and fork.
#pragma once

#include "program/library.h"

// Takes ownership of the library.
void lifecycle_register(struct library *library);
void lifecycle_unregister(const void *key);
// At exit, in place of their unregistration: finishes their tasks and runs their destructors.
void lifecycle_end_late_libraries(void);
