// The flow of control and of values within a function.
#pragma once

#include "link/ptx.h"

// The label that the statement branches to, or NULL.
const struct statement *flow_target(const struct function *function,
                                    const struct statement *statement);

// Whether the statement can run more than once in a call.
bool flow_repeats(const struct function *function, const struct statement *statement);

// Whether the statement may give the register a value.
bool flow_writes(const struct statement *statement, struct ptx_token name);

// The one statement that writes the register, or NULL if there are more or none.
const struct statement *flow_only_writer(const struct function *function, struct ptx_token name);
