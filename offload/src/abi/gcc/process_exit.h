// A shared library from gcc is unregistered by its destructor, and links neither this library nor a
// driver. At exit the loader may therefore finalise those two first. So the libraries' work on
// their devices ends in an exit handler, which is earlier, and their images are never unloaded.
#pragma once

#include <stdbool.h>

// As each image is loaded, since a handler that is installed before main runs too late.
void gcc_exit_prepare(void);
bool gcc_exit_has_begun(void);
// Whether this library has been finalised. As on libgomp, constructs are then left to the host.
bool gcc_exit_has_ended_devices(void);
