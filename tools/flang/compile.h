// Stands in for flang's front end where a file is compiled for offloading. It has flang make
// unoptimised IR, rewrites that, and has flang finish the job. tools/link/flang.c loads it into a
// child of the driver, and the driver and the front end are one program.
#pragma once

#include "link/system.h"

// `folder` holds the Fortran library.
__attribute__((visibility("default"))) _Noreturn void
tomte_flang_compile(const struct words *command, const char *folder);
