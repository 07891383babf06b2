// The first and last steps of rewriting a target region, for flatten.c and team.c.
#pragma once

#include "ptx/lanes.h"

// gcc makes a function with one parameter of each target region and of each parallel region. Puts
// that function before `place`, with its updates found. The queries for the numbers of teams and
// threads become computations under their own names, so that they go if nothing uses them.
refusal region_inline(struct ptx_body *body, struct ptx_instruction *place,
                      const struct ptx_symbol *function, struct ptx_operand argument);
// A new body with only the target region, whose argument is the result of `arguments`.
refusal region_read(struct ptx_program *program, const struct ptx_statement *entry,
                    const struct ptx_symbol *region, struct ptx_body **body);
// What a call of GOMP_parallel runs, or NULL.
struct ptx_symbol *region_of_parallel(struct ptx_body *body, struct ptx_instruction *call);
bool region_has_simd(const struct ptx_body *body);

// Of GOMP_parallel(function, data, num_threads, flags) and GOMP_teams4(least, most, thread_limit,
// is_first), which says whether to run one more team. A clause that is absent is 0.
enum { PARALLEL_DATA = 2, PARALLEL_THREADS, RUNTIME_CALL_OPERANDS = 5 };
enum { TEAMS_LEAST = 1, TEAMS_MOST, TEAMS_THREAD_LIMIT, TEAMS_IS_FIRST };

// What the passes have learnt of the kernel's needs.
struct needs {
  uint32_t word_count; // of the argument block, as far as the kernel reads it
  size_t local_bytes;  // for each thread
};

// Makes the code fit to run on a lane, or with `simd` on a warp, without a soft stack or the lock.
refusal region_make_private(struct ptx_body *body, struct needs *needs);
// Leaves only instructions that PTX has.
refusal region_finish(struct ptx_body *body);
// Makes the body the entry's. Its parameters are the hidden ones, if any, and the argument block.
refusal region_install(struct ptx_body *body, struct ptx_statement *entry,
                       const struct needs *needs, const char *hidden_parameter,
                       const char *directives);
