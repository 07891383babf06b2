// Gives each thread of a rewritten kernel its own variables, and its arguments as parameters.
#pragma once

#include "ptx/lanes.h"

#define FRAMES_PARAMETER "$arguments"

// Replaces `frame`, and `arguments`, which gives the address of the argument block. An update of
// the thread's own variable stops being atomic. With `has_simd` each lane has a copy of the
// variables. Raises `word_count` to cover the arguments that are read, and adds the frames that do
// not live in registers to `local_bytes`.
refusal frames_resolve(struct ptx_body *body, bool has_simd, uint32_t *word_count,
                       size_t *local_bytes);
