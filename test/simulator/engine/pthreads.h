#pragma once

#include "thread.h"

// A thread that is ready for the kernel to start.
struct thread *pthreads_prepare(void *(*main)(void *), void *argument, size_t stack_bytes);
