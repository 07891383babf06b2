// The flow of control and of values within a function.
#pragma once

#include "link/ptx.h"

// The label that the statement branches to, or NULL.
const struct statement *flow_target(const struct function *function,
                                    const struct statement *statement);

// Whether the statement can run more than once in a call.
bool flow_repeats(const struct function *function, const struct statement *statement);

// Whether no call returns without having run the statement.
bool flow_always_runs(const struct function *function, const struct statement *statement);

// Whether it is a branch or a return.
bool flow_may_leave(const struct statement *statement);

// The first instruction, before which code may be added. NULL for a function with a jump table, or
// with declarations among its instructions.
const struct statement *flow_start(const struct function *function);

// The register or the list of registers that the statement writes, or an empty token.
struct ptx_token flow_results(const struct statement *statement);

// How often the text names the register.
size_t flow_count_mentions(struct ptx_token text, struct ptx_token name);

// Whether the statement may give the register a value.
bool flow_writes(const struct statement *statement, struct ptx_token name);

// The one statement that writes the register, or NULL if there are more or none.
const struct statement *flow_only_writer(const struct function *function, struct ptx_token name);
