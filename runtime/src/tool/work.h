// Hooks for worksharing, masked and taskloop constructs, and for doacross dependences.
#pragma once

#include "state/team.h"
#include "tool/hook.h"

// A construct of an implicit task that cannot contain another. gcc has no call for the end of
// some, so each ends at the latest with the next one, the next barrier, or its task.
HOOK void tool_work_begin(ompt_work_t kind, uint64_t count);
HOOK void tool_work_end(void);
// The thread is given these iterations of its construct, which are numbered from 0.
HOOK void tool_work_dispatch(uint64_t begin, uint64_t end);
HOOK void tool_section_dispatch(void);

// For taskloop and scope, which may contain other constructs.
HOOK void tool_work_event(ompt_work_t kind, ompt_scope_endpoint_t endpoint, uint64_t count);
HOOK void tool_masked(ompt_scope_endpoint_t endpoint);

// Before a source is posted, and after the wait for a sink.
HOOK void tool_doacross(const struct doacross *nest, ompt_dependence_type_t type,
                        const int64_t *iteration);
