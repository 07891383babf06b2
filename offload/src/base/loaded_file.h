// The files that the dynamic loader has loaded: the program and its shared libraries.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct loaded_file {
  uintptr_t begin, end; // of all its segments
  bool is_program;
};

// The one that holds the address, or all zero if there is none.
struct loaded_file loaded_file_of(const void *address);
