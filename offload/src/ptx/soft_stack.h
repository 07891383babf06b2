// gcc keeps a function's addressable variables on a soft stack: device memory that the host gives
// to each warp. Nothing checks for overflow.
#pragma once

#include "ptx/body.h"

// What libgomp gives every warp, and so what programs rely on if their need cannot be known.
enum { SOFT_STACK_FALLBACK_BYTES = 128 << 10 };

// Enough for any warp that runs the region.
size_t soft_stack_bytes(struct ptx_program *program, struct ptx_symbol *region);

// The bytes that this instruction of a prologue takes from the soft stack for the function's
// variables, or -1 if it is any other instruction.
int64_t soft_stack_frame_bytes(const struct ptx_instruction *instruction);
// For a `simd` loop the stack pointer moves to an array in each lane's local memory. This store
// keeps the old one there, and a load brings it back.
bool soft_stack_is_saved_by(const struct ptx_instruction *store);
