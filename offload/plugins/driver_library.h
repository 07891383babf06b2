// Loads a GPU driver's library so that it outlasts the program's own use of it.
//
// Exit handlers run newest first, so a driver that starts at the first target region would shut
// down before all the handlers that the program had registered by then. Those may copy results
// back or run regions, which a driver that has shut down refuses. Starting it before main is no
// cure, since a started driver is of no use to a forked child and has already read its environment.
//
// So while a driver starts, its own import of __cxa_atexit points here. The handlers that it
// registers meanwhile run as libomptarget is finalised: after the program's exit handlers, static
// destructors and destructor functions. That one pointer is all that is changed, and it is put
// back. None of this happens under OMP_TARGET_OFFLOAD=disabled.
#pragma once

#include "plugin.h"

#include <pthread.h>

enum { MOST_IMPORTS = 2 }; // one for calls through the PLT, and one for those through the GOT

struct driver_library {
  const char *name;
  // Runs on the thread that loads the library. Looking symbols up later could deadlock, if
  // the thread that holds the loader's lock is waiting for the one that first needs the driver.
  plugin_error (*find_functions)(void *handle);
  // Its import stays redirected until libomptarget is finalised. libcuda's need not: that of
  // release 580 registers nothing after cuInit.
  bool registers_handlers_later;

  struct driver_library *next; // among those that have been redirected
  pthread_mutex_t lock;        // guards the rest
  void *handle;
  struct redirection {
    void **slot, *original;
    bool is_read_only;
  } redirections[MOST_IMPORTS];
  int redirection_count;
};

// For a constructor. The handlers that a library registers while it loads keep their place, so it
// is loaded before the program starts if its `device_file` is there. Changes nothing in it.
void driver_library_preload(const struct driver_library *library, const char *device_file);
// As an image is registered. From now on the program's own code may start the driver too.
void driver_library_expect_use(struct driver_library *library);
// Loads the library if need be, calls `start`, and then puts the import back if it can.
plugin_error driver_library_start(struct driver_library *library, plugin_error (*start)(void));
