// Makes the device image. A module that is the whole program is assembled as such, which frees
// ptxas from the calling convention and saves many registers. That cubin is the image: nvlink would
// drop it without a word. Any other link is left to `ptxas -c` and nvlink. Either way the PTX is
// improved first.
#pragma once

#include "link/system.h"

// In place of nvlink, below clang-nvlink-wrapper, which has done the LTO.
void linker_run_for_clang_22(const struct words *command);
// In place of clang-nvlink-wrapper, below clang. The LTO is done by then.
void linker_run_for_clang_19(const struct words *command);
