// No construct may change the program's errno, which libc's functions may do even if they succeed.
#pragma once

#include "base/compiler.h"

#include <errno.h>

static inline void errno_restore(const int *kept) { errno = *kept; }

// A declaration: errno gets its present value back at the end of the block.
#define KEEP_ERRNO UNUSED __attribute__((cleanup(errno_restore))) const int kept_errno = errno
