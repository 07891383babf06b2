// gcc runs each OpenMP thread on a whole warp. This undoes what ties a function to that.
#pragma once

#include "base/failure.h"
#include "ptx/body.h"

// Why a pass leaves a kernel alone, worded to follow "since" in a message. NULL if it has done its
// work.
typedef failure refusal;

// Outside `simd` loops all lanes repeat the same work. Only one of them does an atomic operation,
// and then hands the result to the others. Either register may be NULL.
struct lane_guards {
  const struct ptx_register *acts;       // this lane does atomic operations
  const struct ptx_register *broadcasts; // the warp is outside `simd`
};

struct lane_guards lanes_find_guards(const struct ptx_body *body);

// Reads a function, and removes its guards and its uses of the soft stack. What it needs instead is
// said by three instructions of our own: `frame SIZE` gives the address of its variables, and
// `simd.enter` and `simd.exit` lie around the code in which lanes differ.
refusal lanes_read(struct ptx_program *program, const struct ptx_symbol *function,
                   struct ptx_body **body);

// Afterwards walk_has_seen tells whether an instruction may run inside `simd`.
void lanes_walk_simd(struct ptx_body *body);

// Refuses anything by which the code could tell which thread runs it, or wait for another thread.
// With `has_simd` the lanes of a warp may still work together.
refusal lanes_check_independence(const struct ptx_body *body, bool has_simd);

// Gives a `frame` an array in the state space "local" or "shared".
void lanes_declare_frame(struct ptx_body *body, struct ptx_instruction *frame, const char *space);

// Makes the body call copies of its callees that keep their variables in local memory. Adds the
// most that those need at once to `frame_bytes`.
refusal lanes_copy_callees(struct ptx_body *body, size_t *frame_bytes);
