// The variables that libomp, libiomp5 or libgomp read and Tomte does not. docs/settings.md lists
// them too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Why the variable of an assignment "NAME=value" has no effect, or NULL if it is none of these.
const char *unused_variable_reason(const char *assignment);
// Warns if the value asks for something that Tomte does not do. False if it is none of these.
bool unused_variable_check(const char *assignment, size_t length);
