// Ends a run that cannot go on.
#pragma once

_Noreturn void report_failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Also prints where each thread is.
_Noreturn void report_hang(const char *kind);
