// What a file's symbols and line tables say about an address. Callers take turns.
// debug_info_libdw.c implements this, or debug_info_none.c in a build without libdw.
#pragma once

#include "support/module.h"

// What is not known is NULL or 0. The texts last for the life of the process.
struct debug_info {
  const char *directory; // of the compilation, to which `file` may be relative
  const char *file;
  int line;
  const char *symbol;
  uintptr_t offset; // from the symbol
};

struct debug_info debug_info_at(const struct module *module, uintptr_t address);
