// What a program's file says about how it will be loaded. All is false for a script.
#pragma once

#include "support/basics.h"

#include <stdbool.h>

struct library {
  char *name; // as the program asks for it
  char *path; // where the loader finds it under this process's environment
};

struct program_file {
  bool is_for_other_machine;
  bool is_static;
  bool is_privileged;
  bool contains_runtime;
  bool contains_tool;
  LIST(struct library) libraries; // direct and indirect
};

struct program_file program_file_read(const char *path);
void program_file_free(struct program_file *file);
