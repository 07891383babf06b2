// Improves a module's kernels, with what only the finished code shows.
#pragma once

#include <stdbool.h>

// Returns the new PTX. `is_whole` says that ptxas will see all the callees.
char *kernels_improve(const char *text, bool is_whole);
