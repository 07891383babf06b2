#pragma once

#include "os/keep_errno.h"

#include <stdbool.h>
#include <sys/prctl.h>

// Whether the calling thread has a seccomp filter. Nothing tells which calls it forbids, and it may
// end the process for one, so such a thread makes none that the program has not asked for.
static inline bool sandbox_filters_system_calls(void) {
  KEEP_ERRNO;
  int mode = prctl(PR_GET_SECCOMP);
  bool kernel_has_none = mode < 0 && errno == EINVAL;
  return mode != 0 && !kernel_has_none;
}
