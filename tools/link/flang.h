// flang 22 has no -foffload-lto, so its driver runs this in place of its own front end. Code for
// NVIDIA GPUs then stays bitcode until the link, where the runtime can be folded into the kernels.
#pragma once

#include "link/system.h"

_Noreturn void flang_run_front_end(const struct words *command);
