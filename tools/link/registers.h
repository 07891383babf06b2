// Register limits from occupancy.
//
// ptxas gives a kernel whose block size is bounded all the registers that it can use, and a long
// loop uses many just to hold what does not change in it. Such values are cheap to spill, and one
// more team on each multiprocessor hides more latency than that costs.
#pragma once

#include "link/assembly.h"

// Whether a kernel of the cubin has enough registers for a limit to be worth trying.
bool registers_are_many(struct contents cubin);

// Returns the PTX with the limits that pay, or NULL if none does. This spoils the assembly's files.
char *registers_limit(char *ptxas, const struct assembly *assembly, const char *ptx);
