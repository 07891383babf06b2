// The OpenBLAS of recent NumPy wheels exports only the documented functions. The others are still
// in the file's own table of symbols.
#pragma once

#include <stddef.h>

// Finds the addresses of functions and uninitialised variables in the loaded library that holds
// `inside`. One stays NULL if the library's file lacks it. So does that of a function, if the file
// has been replaced since it was loaded and has other code there.
void hidden_names_find(const void *inside, const char *const *names, void **addresses,
                       size_t count);
