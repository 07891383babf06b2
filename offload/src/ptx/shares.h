// Writes the code with which a GPU thread chooses its iterations.
#pragma once

#include "ptx/schedule.h"
#include "ptx/translate.h"

// For flatten.c. The code also sets `has_team`. Makes the kernel a FORM_LOOP.
void shares_write_for_teams(struct ptx_body *body, const struct schedule *schedule,
                            const struct ptx_register *has_team, uint32_t multiprocessors,
                            struct ptx_kernel *kernel);
// For team.c. A worker runs the code from `start` to `end` once for each thread that it stands for.
// The limit on the threads is 0 if there is none.
void shares_write_for_threads(struct ptx_body *body, const struct schedule *schedule,
                              const struct ptx_register *limit, struct ptx_instruction *start,
                              struct ptx_instruction *end);
