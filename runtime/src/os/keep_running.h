// No construct is a cancellation point of POSIX threads, which many of libc's functions are.
#pragma once

#include "base/compiler.h"

#include <pthread.h>

static inline int thread_cancellation_disable(void) {
  int before = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
  return before;
}

static inline void thread_cancellation_restore(const int *before) {
  pthread_setcancelstate(*before, NULL);
}

// A declaration: a pthread_cancel has no effect until the end of the block.
#define KEEP_RUNNING                                                                               \
  UNUSED __attribute__((cleanup(thread_cancellation_restore))) const int kept_cancel_state =       \
      thread_cancellation_disable()
