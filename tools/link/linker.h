// Makes the device image. A module that is the whole program is assembled as such, which frees
// ptxas from the calling convention and saves many registers. That cubin is the image, since nvlink
// silently ignores an input that was not assembled with -c. Any other link is left to `ptxas -c`
// and nvlink. Either way the PTX is improved first.
#pragma once

#include "link/system.h"

// In place of nvlink, which is run by clang-nvlink-wrapper once that has done the LTO, or by clang
// 18 itself.
void linker_run_as_nvlink(const struct words *command);
// In place of clang-nvlink-wrapper, which clang 19 runs when the LTO is already done.
void linker_run_as_wrapper(const struct words *command);
