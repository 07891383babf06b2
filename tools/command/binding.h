// Makes a program bind to Tomte, and says so where it will not.
#pragma once

#include <stdbool.h>

// Changes this process's environment. `program` is the path of the file that will run.
void binding_prepare(const char *program, bool needs_tool);
void binding_load_tool(const char *name);
