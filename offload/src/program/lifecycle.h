// Libraries that come and go, pausing, and fork.
#pragma once

#include "program/library.h"

void lifecycle_register(const struct library_descriptor *descriptor);
void lifecycle_unregister(const struct library_descriptor *descriptor);
