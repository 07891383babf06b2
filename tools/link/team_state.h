// Removes what is left of the runtime's state for a team, in a kernel that has no use for it.
//
// The runtime sets that state up in shared memory, and has barriers after that and at the kernel's
// end. The optimiser leaves all of it in if any kernel of the module needs it.
#pragma once

#include "link/ptx.h"

void team_state_drop_if_unread(struct module *module, const struct function *kernel);

// A barrier with no access to memory before it, or with nothing after it. Not for generic mode,
// where a barrier is the partner of one in other code.
void team_state_drop_barriers(struct module *module, const struct function *kernel);
