// Which runtime the loader has bound each library's OpenMP calls to.
#pragma once

#include "os/loaded_objects.h"

bool libraries_is_tomte(const loaded_object *object);
// Before Tomte is loaded: whether any library depends on some other runtime.
bool libraries_use_other_runtime(void);
