// Reads a cubin with libelf, independently of the plugin's own reader.
#pragma once

#include "device.h"

struct symbol {
  char *name;
  bool is_kernel;
  size_t size; // of a variable
  int parameter_bytes, max_threads, shared_bytes;
};

struct cubin {
  size_t size; // of the file
  int architecture;
  bool is_for_one_architecture;
  bool prints;
  struct symbol *symbols;
  size_t symbol_count;
};

struct cubin cubin_read(const void *bytes);
// Runs the ptxas that is on PATH.
struct cubin cubin_compile(const char *ptx, int architecture);
