// Facts about target regions that flang drops on the way to LLVM's IR. They are read from HLFIR,
// its own earlier form of the file, as text with locations.
#pragma once

#include "support/basics.h"

#include <stdbool.h>

struct target_item {
  const char *name; // as in the source; empty for a value that flang has made up
  // The same for all items of one variable, if Fortran keeps that from overlapping any other with
  // such a name: it is of intrinsic type, and is no pointer, target, associate name or
  // equivalence. Otherwise NULL.
  const char *separate_name;
  bool is_declare_target;
};

struct target_items {
  struct target_item *items;
  size_t count, capacity;
};

struct target_region {
  struct target_items mapped, with_device_address; // without members and attachments
  unsigned line;
};

struct target_regions {
  struct target_region *items;
  size_t count, capacity;
};

struct target_regions hlfir_read_targets(char *text);

// A kernel's name ends in _l and its line. NULL if no region is there, or if lines of included
// files coincide.
const struct target_region *hlfir_target_of(const struct target_regions *targets,
                                            const char *kernel);
