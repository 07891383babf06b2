// The `declare target` variables that map clauses must treat specially, found by host address.
#pragma once

#include "program/library.h"

// Its `link` variables, and with `all` the others too.
void gcc_variables_add(const struct library *library, bool all);
void gcc_variables_remove(const void *key);
// The one that holds the address, or NULL.
const struct variable *gcc_variables_find(const void *address);
