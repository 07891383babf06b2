// The lines of a dump, and the numbers by which they name things.
#pragma once

#include "support/basics.h"

#include <omp-tools.h>

void line_open_output(void);

// Writes and flushes "T<thread> <text> at <place>". `code` may be NULL.
PRINTF_LIKE(2) void line_print(const void *code, const char *format, ...);
// The calling thread's number. Threads are counted from 1 as they first appear.
uint64_t line_thread_number(void);

// Each kind of thing is counted from 1. An absent thing is 0.
enum numbered { NUMBERED_PARALLEL, NUMBERED_TASK, NUMBERED_TARGET, NUMBERED_OPERATION };
uint64_t line_new_number(enum numbered kind);

static inline uint64_t number_in(const ompt_data_t *data) { return data ? data->value : 0; }
