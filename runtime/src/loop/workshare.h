// The state that a team shares during a worksharing construct.
//
// All threads meet the same constructs in the same order, so the n-th uses slot n modulo
// WORKSHARE_SLOTS, in lap n / WORKSHARE_SLOTS. Each thread works out the construct's parameters
// for itself, and the shared part starts as zeroes, so nobody waits for a first thread to set it
// up. Leavers are counted up the tree of the team, and the last zeroes the slot and advances its
// lap, which a thread that has run a whole lap ahead waits for.
#pragma once

#include "state/team.h"

// NULL if the region has been cancelled, so that the slot may never become free.
struct workshare *workshare_enter(struct member *member);
// `used_ranges` says that the members' ranges for this slot need zeroing too.
void workshare_leave(struct member *member, struct workshare *slot, bool used_ranges);

// Zeroed memory that the whole team gets the same address of. The last to leave frees it.
void *workshare_memory(struct workshare *slot, size_t bytes);

void workshare_wake_all(struct team *team);
// After the join of a cancelled region.
void workshare_reset(struct team *team);
