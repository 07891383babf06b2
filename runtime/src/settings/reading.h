// Reading the variables of variables.c into `settings`, and remembering which were set.
#pragma once

#include "settings/variables.h"

void reading_from_environment(void);
// One "NAME=value" of kmp_set_defaults.
void reading_from_assignment(const char *assignment, size_t length);

// "environment" or "kmp_set_defaults", or NULL if the variable gave no value.
const char *reading_source(const struct variable *variable);
