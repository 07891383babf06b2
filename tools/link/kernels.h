// Improves a module's kernels, with what only the finished code shows.
#pragma once

#include <stdbool.h>

// The variable in shared memory to which a kernel's frames may be moved.
#define SHARED_FRAMES "tomte_frames"

// Returns the new PTX. `is_whole` says that ptxas will see all the callees.
char *kernels_improve(const char *text, bool is_whole);
