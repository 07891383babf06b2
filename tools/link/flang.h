// flang's driver runs this in place of its own front end. Where a file is compiled for offloading,
// the job goes to tools/flang, and otherwise straight back to flang.
#pragma once

#include "link/system.h"

_Noreturn void flang_run_front_end(const struct words *command);
