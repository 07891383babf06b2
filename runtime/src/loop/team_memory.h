// Zeroed memory that the whole team gets the same address of. Asking for it counts as a worksharing
// construct, but it may be held during any number of later ones.
#pragma once

#include "state/team.h"

void *team_memory_acquire(struct member *member, size_t bytes);
// The same in a construct that the member has just entered.
void *team_memory_agree(struct member *member, size_t bytes);
// The last to release it frees it.
void team_memory_release(struct member *member, void *memory);
// After the join of a cancelled region, in which some never released theirs.
void team_memory_release_all(struct team *team);
