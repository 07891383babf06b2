// Loads a GPU driver's library so that it outlasts the program's own use of it.
#pragma once

// As dlopen. The exit handlers that the library registers from now on run as libomptarget is
// finalised: after the program's exit handlers, static destructors and destructor functions.
void *driver_library_open(const char *name);

// Those that it registers while it loads keep their place, so it should be loaded early: as an
// image is registered, or before the program starts if its `device_file` is there. That may be
// NULL.
void driver_library_preload(const char *name, const char *device_file);
