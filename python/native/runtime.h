// The copy of Tomte's libomp that this process uses.
//
// This library is not linked with it. By name, the loader could find LLVM's libomp.so.5 instead.
#pragma once

#include <omp-tools.h>
#include <omp.h>
#include <stdbool.h>
#include <tomte.h>

#include "tomte_link_tool.h"

void GOMP_parallel(void (*function)(void *), void *argument, unsigned threads, unsigned flags);

#define RUNTIME_FUNCTIONS(X)                                                                       \
  X(GOMP_parallel)                                                                                 \
  X(omp_get_active_level)                                                                          \
  X(omp_get_dynamic)                                                                               \
  X(omp_get_max_active_levels)                                                                     \
  X(omp_get_max_threads)                                                                           \
  X(omp_get_num_threads)                                                                           \
  X(omp_get_thread_num)                                                                            \
  X(omp_set_dynamic)                                                                               \
  X(omp_set_max_active_levels)                                                                     \
  X(omp_set_num_threads)                                                                           \
  X(tomte_link_tool_start)                                                                         \
  X(tomte_link_tool_stop)                                                                          \
  X(tomte_set_error_handler)

#define RUNTIME_FIELD(name) __typeof__(name) *(name);
extern struct runtime {
  RUNTIME_FUNCTIONS(RUNTIME_FIELD)
} runtime;

// One lock for this library's lists. A forked child finds it free.
void lists_lock(void);
void lists_unlock(void);
