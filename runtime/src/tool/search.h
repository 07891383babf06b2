// Finding an OMPT tool: in the process, and then in the libraries of OMP_TOOL_LIBRARIES.
#pragma once

#include <omp-tools.h>
#include <stdbool.h>

// What the first tool to accept has returned, or NULL. Writes the log of OMP_TOOL_VERBOSE_INIT.
ompt_start_tool_result_t *search_for_tool(void);
// Whether the program, or a library that it started with, defines ompt_start_tool.
bool search_has_linked_tool(void);
// Calls `start`, which is an ompt_start_tool or NULL. `place` is for the log.
ompt_start_tool_result_t *search_offer(const char *place, void *start);
