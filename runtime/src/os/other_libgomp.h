// A program may bring a libgomp of its own, as Python wheels do, which is loaded even when Tomte
// gets all its calls. If the environment asks for binding, it binds the main thread to one place
// as it loads. Asking it for the other places could start a second runtime, so Tomte never does.
#pragma once

#include "os/cpu_mask.h"

// The affinity mask as it was when Tomte was loaded, if `mask` is a part of it that such a library
// may have chosen since. Otherwise NULL.
const struct cpu_mask *other_libgomp_earlier_mask(const struct cpu_mask *mask);
