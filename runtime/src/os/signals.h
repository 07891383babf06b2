// Keeps signal handlers off the calling thread for a while, or off a new thread for good.
#pragma once

#include "os/keep_errno.h"

#include <pthread.h>
#include <signal.h>

static inline void signals_block(sigset_t *before) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, before);
}

static inline void signals_restore(const sigset_t *before) {
  pthread_sigmask(SIG_SETMASK, before, NULL);
}

// For a thread that runs none of the program's code, and must not take the signals that the program
// means for its own threads. Returns 0 or an errno value.
static inline int signals_start_blocked_thread(pthread_t *handle, void *(*main)(void *),
                                               void *argument) {
  KEEP_ERRNO;
  sigset_t before;
  signals_block(&before);
  int error = pthread_create(handle, NULL, main, argument);
  signals_restore(&before);
  return error;
}
