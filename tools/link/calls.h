// What a module's call graph shows.
#pragma once

#include "link/ptx.h"

// Whether the module uses nothing from elsewhere but the driver's functions. Without -c, ptxas
// would define a missing variable itself.
bool calls_are_complete(const struct module *module);

// No kernel reaches recursion, an indirect call or alloca.
bool calls_have_bounded_stack(const struct module *module);
bool calls_use_alloca(const struct module *module);

// Whether the text is in the function or in one that it may call. Unknown code may hold anything.
bool calls_may_reach(struct function *function, const char *text);
// The same for any of the texts, of which the last is NULL.
bool calls_may_reach_any(struct function *function, const char *const *texts);

// Whether threads may wait for each other there, at a barrier or to exchange values in a warp.
bool calls_may_meet(struct function *function);
