// Code object readers and executables.
#pragma once

#include "code_object.h"
#include "twin.h"

struct executable {
  bool is_alive, is_frozen;
  hsa_profile_t profile;
  const struct agent *gpu;
  struct reader *reader;
  struct code_object code;
  struct twin twin;
  int dispatches; // pending
  struct executable *next;
};

// The kernel that a packet for this GPU names.
const struct symbol *kernel_of(const struct agent *gpu, uint64_t kernel_object,
                               struct executable **owner);
