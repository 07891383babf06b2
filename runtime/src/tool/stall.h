// The stall report: what every thread and stream is waiting for, and who keeps it waiting.
#pragma once

#include <stdio.h>

// Writes it to stderr, with `cause` in its heading. Any thread may call it.
void stall_report(const char *cause);

// A source line if the location has one. Otherwise a file and an offset, as addr2line takes them.
void stall_print_site(FILE *out, const char *location, const void *return_address);
