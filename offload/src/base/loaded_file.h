// The program or shared library that holds an address.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct loaded_file {
  uintptr_t begin, end; // of all its segments
  bool is_program;
};

// All zero if there is none.
struct loaded_file loaded_file_of(const void *address);
