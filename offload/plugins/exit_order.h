// Keeps a driver alive until the program has finished with it.
#pragma once

// The exit handlers that the library registers from now on run as libomptarget is finalised, after
// the program's exit handlers, static destructors and destructor functions. `library` is a handle
// from dlopen, and is never closed.
void postpone_exit_handlers(void *library);
