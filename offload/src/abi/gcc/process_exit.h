// A shared library from gcc is unregistered by its destructor, and links neither this library nor a
// driver. At exit the loader may therefore finalise those two first. So the libraries' work on
// their devices ends in an exit handler, which is earlier, and their images are never unloaded.
#pragma once

#include <stdbool.h>

// Installs the exit handler. Call it as each image is loaded: a handler that was installed before
// main would run only after the libraries' destructors.
void gcc_exit_prepare(void);
bool gcc_exit_has_begun(void);
// Whether this library has been finalised. As on libgomp, constructs are then left to the host.
bool gcc_exit_has_ended_devices(void);
