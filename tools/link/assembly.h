// Runs of ptxas, put off until the link. Clang calls ptxas before it shows what else it will link,
// and only that decides whether the module can be assembled as a whole program. So the file that
// should be a cubin first holds the command that would make it.
#pragma once

#include "link/system.h"

struct assembly {
  struct words command;
  char *ptx, *cubin;
};

void assembly_put_off(const struct words *command);
// False unless the path names a file that assembly_put_off wrote.
bool assembly_find(const char *path, struct assembly *assembly);

void assembly_replace_ptx(const struct assembly *assembly, const char *ptx);

// These replace that file with the cubin.
void assemble_for_nvlink(char *ptxas, const struct assembly *assembly);
void assemble_whole(char *ptxas, const struct assembly *assembly);

// These try other PTX, and spoil both of the assembly's files.
// What ptxas says with -v about it as a whole program, or NULL if that fails.
const char *assembly_report(char *ptxas, const struct assembly *assembly, const char *ptx);
bool assembles_for(char *ptxas, const struct assembly *assembly, const char *ptx,
                   char *architecture);
