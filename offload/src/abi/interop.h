// Interop objects, for any compiler. Failures are reported, with the construct's location.
#pragma once

#include "device/device.h"

struct interop;

// NULL after a failure.
struct interop *interop_create(const char *location, struct device *device, bool with_queue);
// These two wait for what the program has put in the object's queue. The object may be NULL.
void interop_use(const char *location, struct interop *object);
void interop_destroy(const char *location, struct interop *object);
