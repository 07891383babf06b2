// Modules and their functions.
#pragma once

#include "cubin.h"
#include "twin.h"

struct CUmod_st {
  struct object object;
  struct cubin cubin;
  bool is_copy_kernel; // the plugin's own PTX
  struct twin twin;
  struct block *variables; // for those that the twin lacks
  int launches;            // pending
};

struct CUfunc_st {
  CUmodule module;
  const struct symbol *symbol;
  void *twin; // may be NULL
  int max_dynamic_shared_bytes;
  // Tomte's device runtime begins a kernel with `**latest_kernel = environment`, so that a fault
  // can be traced to it. The mock does the same.
  void *environment, ***latest_kernel; // may be NULL
};
