// Places in the program, in words. Results last for the life of the process. Any thread may ask.
#pragma once

#include "support/module.h"

struct source {
  // "solver.c:42". Without line tables "solve+0x1c", and without symbols "solver+0x11ac".
  const char *label;
  const char *path; // NULL without line tables
  int line;
  const char *symbol; // may be NULL
  uintptr_t offset;   // from the symbol
};

extern const struct source source_unknown;

const struct source *source_in_module(const struct module *module, uintptr_t address);
// For this process. Addresses in the runtime, which are what a tail call leaves, are unknown.
const struct source *source_at(const void *address);
const struct source *source_of_call(const void *return_address);

// The line itself without its indentation, or NULL. The caller frees it.
char *source_read_line(const struct source *source);

// What clang passes for a construct is ";file;function;line;column;;", and for a mapped variable
// ";name;file;line;column;;". Either may be NULL.
const struct source *source_of_construct(const char *location);
const char *source_variable_name(const char *name); // NULL without -g
