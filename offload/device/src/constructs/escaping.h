// Memory for local variables that other threads may see, since a GPU thread's stack is private.
#ifndef TOMTE_DEVICE_ESCAPING_H
#define TOMTE_DEVICE_ESCAPING_H

#include "gpu/gpu.h"

// The main thread's variables go on a stack in shared memory while they fit.
enum { SHARED_STACK_SIZE = 1024 };
extern SHARED char tomte_shared_stack[SHARED_STACK_SIZE];
extern SHARED uint32_t tomte_shared_stack_used;

#endif
