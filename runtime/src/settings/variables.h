// The table of environment variables.
#pragma once

#include "settings/forms.h"
#include "settings/settings.h"

#include <stddef.h>

struct variable {
  const char *name;
  const struct form *form;
  size_t offset; // of its field in struct settings
  // The displayed variable whose value this one sets, if that is another.
  const char *overrides;
  // Names code to load or a file to write, so set-user-ID programs ignore it.
  bool privileged;
  bool per_device; // it has _DEV forms
};

// In the order of reading: where two set the same thing, the later wins.
extern const struct variable variables[];
enum { VARIABLE_COUNT = 59 };

// Changes `into`; or warns, under the spelling `name`, and returns false.
bool variable_read(const struct variable *variable, const char *name, const char *value,
                   size_t length, struct settings *into);
