// Mends the loops that clang and LLVM leave slow. No result changes.
#pragma once

#include "link/ptx.h"

// A collapsed loop divides its counter by the inner loops' lengths in every iteration. This works
// out their reciprocals once, and multiplies.
void loops_hoist_divisions(struct module *module, const struct function *function);

// In a kernel with regions inside, `for` has a loop over each chunk, which nearly always has one
// iteration. This keeps ptxas from unrolling it, at the price of registers.
void loops_keep_chunks_rolled(struct module *module, const struct function *kernel);

// LLVM fills and copies 128 bytes or more a byte at a time. This moves whole words where the
// addresses allow.
void loops_widen_copies(struct module *module, const struct function *function);
