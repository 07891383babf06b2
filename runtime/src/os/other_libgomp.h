// Python wheels bring a libgomp of their own, which is loaded even when Tomte gets all its calls.
// If the environment asks for binding, it binds the main thread to one place as it loads.
#pragma once

#include "os/cpu_mask.h"

// If `mask` is the first place of such a library, widens it to all of that library's places.
void other_libgomp_widen(struct cpu_mask *mask);
