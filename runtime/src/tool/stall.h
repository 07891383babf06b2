// The lines of the stall report: what every thread is waiting for, and who keeps it waiting.
#pragma once

#include "tomte_inspector.h"

void stall_print_threads(const struct inspector *inspector);
// Needs the lock of tool_unfulfilled, or a stopped process.
void stall_print_events(const struct inspector *inspector);

// A source line if the location has one, and otherwise what the inspector calls the code.
void stall_print_site(const struct inspector *inspector, const char *location,
                      const void *return_address);
