// Writes a diagnosis, and ends the program.
#pragma once

#include "support/basics.h"
#include "support/source.h"

enum { EXIT_FAULT_FOUND = 70 };

// Only the first thread to get here returns.
PRINTF_LIKE(1) void finding_begin(const char *format, ...);
PRINTF_LIKE(1) void finding_add(const char *format, ...);
// Adds "<text> at <place>", and quotes that line of the source.
PRINTF_LIKE(2) void finding_add_at(const struct source *source, const char *format, ...);
_Noreturn void finding_end(void);

// A part of a line. It lasts until the finding ends the process.
PRINTF_LIKE(1) const char *finding_phrase(const char *format, ...);
