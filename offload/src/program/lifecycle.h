// Libraries that come and go, pausing, and fork.
#pragma once

#include "program/library.h"

// Takes ownership of the library.
void lifecycle_register(struct library *library);
void lifecycle_unregister(const void *key);
